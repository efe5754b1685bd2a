<!-- An npm package is a tar file whose top folder is named package, so the build needs no npm. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>npm</id>
  <formats>
    <format>tgz</format>
  </formats>
  <baseDirectory>package</baseDirectory>
  <componentDescriptors>
    <componentDescriptor>contents.xml</componentDescriptor>
  </componentDescriptors>
  <files>
    <file>
      <source>src/dist/package.json</source>
      <filtered>true</filtered>
    </file>
    <file>
      <source>src/dist/code-sandbox-mcp.cjs</source>
      <fileMode>0755</fileMode>
    </file>
  </files>
</assembly>
