@echo off
rem Runs the Maven release named in .mvn\wrapper\maven-wrapper.properties, which it downloads once and checks against
rem its checksum. When the download fails, it runs the mvn on PATH instead.
setlocal
for /f "usebackq tokens=1,* delims==" %%a in ("%~dp0.mvn\wrapper\maven-wrapper.properties") do set "MVNW_%%a=%%b"
for %%f in ("%MVNW_distributionUrl:/=\%") do set "MVNW_RELEASE=%%~nf"
set "MVNW_RELEASE=%MVNW_RELEASE:-bin=%"
if not defined MAVEN_USER_HOME set "MAVEN_USER_HOME=%USERPROFILE%\.m2"
set "MVNW_STORE=%MAVEN_USER_HOME%\wrapper\dists"
set "MVNW_MAVEN=%MVNW_STORE%\%MVNW_RELEASE%\bin\mvn.cmd"
if exist "%MVNW_MAVEN%" goto run

rem With the module path of PowerShell 7, Windows PowerShell finds no Get-FileHash. With none, it uses its own.
set "PSModulePath="
powershell -NoProfile -Command ^
  "$ErrorActionPreference = 'Stop'; $ProgressPreference = 'SilentlyContinue';" ^
  "$zip = Join-Path $env:TEMP ([guid]::NewGuid().ToString() + '.zip');" ^
  "try { Invoke-WebRequest -UseBasicParsing -TimeoutSec 600 -Uri $env:MVNW_distributionUrl -OutFile $zip } catch { exit 1 };" ^
  "try { if ((Get-FileHash -Algorithm SHA256 $zip).Hash -ne $env:MVNW_distributionSha256Sum) { exit 2 };" ^
  "Expand-Archive -Force $zip $env:MVNW_STORE } finally { Remove-Item $zip }"
if errorlevel 2 (
  echo mvnw: the download does not have the expected checksum, so it was not used. 1>&2
  exit /b 1
)
if exist "%MVNW_MAVEN%" goto run

where mvn >nul 2>nul
if errorlevel 1 (
  echo mvnw: could not download %MVNW_RELEASE%, and there is no mvn on PATH. Install Maven 3.8.7 or later. 1>&2
  exit /b 1
)
echo mvnw: could not download %MVNW_RELEASE%; using the mvn on PATH instead. 1>&2
set "MVNW_MAVEN=mvn"

:run
call "%MVNW_MAVEN%" %*
exit /b %ERRORLEVEL%
