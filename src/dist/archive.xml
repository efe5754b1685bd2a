<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <componentDescriptors>
    <componentDescriptor>contents.xml</componentDescriptor>
  </componentDescriptors>
  <files>
    <file>
      <source>src/dist/code-sandbox-mcp${dist.script-ending}</source>
      <fileMode>0755</fileMode>
    </file>
  </files>
</assembly>
