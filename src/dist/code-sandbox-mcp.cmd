@echo off
rem Runs the jar beside this script on the Java runtime beside it. setup installs both, with a faster launcher.
setlocal
set JAVA_TOOL_OPTIONS=
set JDK_JAVA_OPTIONS=
set "_JAVA_OPTIONS=%CODE_SANDBOX_JAVA_OPTIONS%"
"%~dp0runtime\bin\java.exe" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar "%~dp0code-sandbox-mcp.jar" %*
