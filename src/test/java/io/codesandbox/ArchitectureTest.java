package io.codesandbox;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.codesandbox.config.Policies;
import io.codesandbox.config.SandboxProperties;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.stereotype.Component;

/** Which package may use which. The root package wires them together, and may use all. */
class ArchitectureTest {
    private static final String ROOT = "io.codesandbox";
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    /** Beside the shared packages. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("mcp", List.of("mcp.transport", "mcp.protocol", "mcp.binding")),
            Map.entry("mcp.opening", List.of()),
            Map.entry("mcp.transport", List.of()),
            Map.entry("mcp.protocol", List.of("mcp.transport", "mcp.binding")),
            Map.entry("mcp.binding", List.of("audit")),
            Map.entry(
                    "tool",
                    List.of(
                            "mcp.binding",
                            "sandbox",
                            "sandbox.run",
                            "sandbox.run.output",
                            "sandbox.workspace",
                            "sandbox.transfer",
                            "sandbox.transfer.listing",
                            "sandbox.sync",
                            "sandbox.changes",
                            "sandbox.documents",
                            "project")),
            Map.entry(
                    "sandbox",
                    List.of(
                            "sandbox.ahead",
                            "sandbox.container",
                            "sandbox.run",
                            "sandbox.run.hints",
                            "sandbox.workspace",
                            "sandbox.transfer",
                            "sandbox.sync",
                            "sandbox.changes",
                            "sandbox.kept",
                            "kept",
                            "kept.saves",
                            "kept.record",
                            "sandbox.documents",
                            "environment",
                            "project",
                            "project.apply",
                            "supervisor",
                            "engine",
                            "audit")),
            Map.entry(
                    "sandbox.ahead",
                    List.of(
                            "sandbox.container",
                            "sandbox.sync",
                            "sandbox.workspace",
                            "supervisor",
                            "engine",
                            "project",
                            "project.git")),
            Map.entry("sandbox.container", List.of("supervisor", "engine")),
            Map.entry(
                    "sandbox.run",
                    List.of("sandbox.run.output", "sandbox.run.hints", "sandbox.container", "supervisor")),
            Map.entry("sandbox.run.hints", List.of("sandbox.run.output", "supervisor")),
            Map.entry("sandbox.run.output", List.of()),
            Map.entry("sandbox.documents", List.of("sandbox.container", "sandbox.workspace", "supervisor")),
            Map.entry("sandbox.workspace", List.of("sandbox.container", "supervisor")),
            Map.entry(
                    "sandbox.transfer",
                    List.of("sandbox.transfer.staging", "sandbox.workspace", "supervisor", "project", "project.git")),
            Map.entry("sandbox.transfer.listing", List.of("sandbox.workspace", "project")),
            Map.entry("sandbox.transfer.staging", List.of("project")),
            Map.entry("project", List.of("project.git")),
            Map.entry("project.git", List.of()),
            Map.entry("project.scan", List.of("project", "project.git")),
            Map.entry("project.apply", List.of("project")),
            Map.entry(
                    "sandbox.sync",
                    List.of(
                            "sandbox.transfer",
                            "sandbox.workspace",
                            "supervisor",
                            "project",
                            "project.git",
                            "project.scan",
                            "project.apply")),
            Map.entry(
                    "sandbox.changes",
                    List.of(
                            "sandbox.run.output",
                            "sandbox.sync",
                            "sandbox.transfer",
                            "sandbox.workspace",
                            "supervisor",
                            "project",
                            "project.git",
                            "project.apply")),
            Map.entry(
                    "sandbox.kept",
                    List.of(
                            "kept",
                            "kept.saves",
                            "sandbox.container",
                            "sandbox.run",
                            "sandbox.sync",
                            "sandbox.workspace",
                            "supervisor",
                            "project")),
            Map.entry("kept", List.of()),
            Map.entry("kept.saves", List.of("kept")),
            Map.entry("kept.record", List.of("kept")),
            Map.entry("kept.export", List.of("kept", "kept.saves", "kept.record")),
            Map.entry("supervisor", List.of()),
            Map.entry("engine", List.of()),
            Map.entry(
                    "engine.docker",
                    List.of(
                            "engine.docker.images",
                            "engine.docker.discovery",
                            "engine.docker.dialect",
                            "engine.docker.api",
                            "engine")),
            Map.entry(
                    "engine.docker.images",
                    List.of(
                            "engine.docker.discovery",
                            "engine.docker.dialect",
                            "engine.docker.api",
                            "engine",
                            "network")),
            Map.entry("engine.docker.discovery", List.of("engine.docker.dialect", "engine.docker.api", "engine")),
            Map.entry("engine.docker.dialect", List.of("engine.docker.api", "engine")),
            Map.entry("engine.docker.api", List.of("engine")),
            Map.entry("engine.kubernetes", List.of("engine")),
            Map.entry(
                    "cli",
                    List.of(
                            "install",
                            "install.clients",
                            "kept",
                            "kept.record",
                            "kept.export",
                            "environment",
                            "packages",
                            "doctor",
                            "operator",
                            "engine",
                            "config.review")),
            Map.entry("install.clients", List.of()),
            Map.entry("install", List.of("install.clients", "kept", "operator", "packages", "engine", "config.review")),
            Map.entry("operator", List.of("environment", "packages", "engine", "config.review")),
            Map.entry(
                    "environment",
                    List.of("environment.ecosystems", "project", "project.scan", "project.git", "engine")),
            Map.entry("environment.ecosystems", List.of("project", "network")),
            Map.entry("network", List.of()),
            Map.entry("packages", List.of("engine")),
            Map.entry("doctor", List.of("kept", "sandbox", "sandbox.container", "operator", "engine", "config.review")),
            Map.entry("health", List.of("sandbox", "engine", "doctor", "audit")),
            Map.entry("audit", List.of()),
            Map.entry("config.review", List.of()),
            Map.entry("config", List.of()),
            Map.entry("model", List.of()),
            Map.entry("model.result", List.of()),
            Map.entry("support", List.of()));

    /** Every other package may use these, and each of them those that follow it. */
    private static final List<String> SHARED = List.of("config", "model", "model.result", "support");

    private static final int MAX_TYPES = 18;

    static Stream<String> packages() {
        return MAY_USE.keySet().stream().sorted();
    }

    @ParameterizedTest
    @MethodSource("packages")
    void aPackageUsesOnlyWhatItMay(String name) {
        String[] allowed = Stream.of(
                        List.of(name), SHARED.subList(SHARED.indexOf(name) + 1, SHARED.size()), MAY_USE.get(name))
                .flatMap(List::stream)
                .map(other -> ROOT + "." + other)
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage(ROOT + "." + name)
                .should()
                .onlyDependOnClassesThat(JavaClass.Predicates.resideInAnyPackage(allowed)
                        .or(JavaClass.Predicates.resideOutsideOfPackage(ROOT + "..")))
                .check(MAIN);
    }

    @ParameterizedTest
    @MethodSource("packages")
    void aPackageHasFewTypes(String name) {
        assertThat(MAIN.getPackage(ROOT + "." + name).getClasses())
                .filteredOn(type -> type.isTopLevelClass() && !type.isArray())
                .map(JavaClass::getSimpleName)
                .filteredOn(type -> !type.equals("package-info"))
                .hasSizeBetween(1, MAX_TYPES);
    }

    @Test
    void picocliStaysInCli() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".cli")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("picocli..")
                .check(MAIN);
    }

    @Test
    void everyPackageHasARule() {
        assertThat(MAIN.stream()
                        .map(JavaClass::getPackageName)
                        .filter(name -> !name.equals(ROOT))
                        .map(name -> name.substring(ROOT.length() + 1)))
                .hasSameElementsAs(MAY_USE.keySet());
    }

    @Test
    void springAiAndTheMcpServerStayInMcpAndTool() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + ".mcp..", ROOT + ".tool")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework.ai..", "io.modelcontextprotocol.server..")
                .check(MAIN);
    }

    @Test
    void dockerJavaStaysInItsEngine() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".engine.docker..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.github.dockerjava..")
                .check(MAIN);
    }

    @Test
    void fabric8StaysInItsEngine() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".engine.kubernetes")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.fabric8..")
                .check(MAIN);
    }

    @Test
    void onlyWiringAndSmallSettingsTypesSeeAllTheSettings() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT, ROOT + ".config..")
                .and()
                .areNotAnnotatedWith(Configuration.class)
                .and()
                .haveNameNotMatching(".*(Settings|Limits|Folders)")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(SandboxProperties.class)
                .check(MAIN);
    }

    @Test
    void lenientIsResolvedOnceIntoPolicies() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Policies.class)
                .should()
                .callMethod(SandboxProperties.class, "lenient")
                .check(MAIN);
        assertThat(MAIN.stream().flatMap(type -> type.getMembers().stream()))
                .filteredOn(member -> member.getName().matches("(?i).*lenient.*"))
                .extracting(member -> member.getOwner().getName())
                .containsOnly(SandboxProperties.class.getName());
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void springScansExactlyThePackagesThatHaveComponents() {
        assertThat(MAIN.stream()
                        .filter(type -> type.isMetaAnnotatedWith(Component.class))
                        .map(JavaClass::getPackageName)
                        .filter(name -> !name.equals(ROOT))
                        .distinct())
                .containsExactlyInAnyOrder(
                        Application.class.getAnnotation(ComponentScan.class).basePackages());
    }
}
