package io.codesandbox.environment.ecosystems;

import java.util.List;

/** C and C++, which need a toolchain and fetch nothing. */
final class CEcosystem implements Ecosystem {
    @Override
    public String id() {
        return "c";
    }

    @Override
    public List<String> manifestNames() {
        return List.of();
    }

    @Override
    public List<Part> parts(ProjectFiles project) {
        String names = "CMakeLists\\.txt|(?:GNUm|[Mm])akefile|binding\\.gyp";
        List<String> folders = project.foldersWith(names).stream()
                .filter(folder -> project.has(ProjectFiles.join(folder, "CMakeLists.txt"))
                        || !project.below(folder, ".*\\.(?:c|cc|cpp|cxx)").isEmpty())
                .toList();
        return ProjectFiles.topmost(folders).stream()
                .map(folder -> new Part(id(), folder, "", List.of()))
                .toList();
    }

    @Override
    public List<Toolchain> toolchains(ProjectFiles project, List<Part> parts) {
        return List.of(Toolchain.COMPILER);
    }

    @Override
    public String registry() {
        return "";
    }
}
