package io.codesandbox;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which package may use which. The root package wires them together, and may use all. */
class ArchitectureTest {
    private static final String ROOT = "io.codesandbox";
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    /** Beside config and model, which all may use. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("mcp", List.of("audit")),
            Map.entry("tool", List.of("sandbox", "mcp")),
            Map.entry("sandbox", List.of("supervisor", "engine", "audit")),
            Map.entry("supervisor", List.of()),
            Map.entry("engine", List.of()),
            Map.entry("engine.docker", List.of("engine")),
            Map.entry("cli", List.of("sandbox", "engine")),
            Map.entry("engine.kubernetes", List.of("engine")),
            Map.entry("doctor", List.of("sandbox", "engine")),
            Map.entry("health", List.of("sandbox", "engine", "doctor", "audit")),
            Map.entry("audit", List.of()),
            Map.entry("config", List.of()),
            Map.entry("model", List.of()));

    static Stream<String> packages() {
        return MAY_USE.keySet().stream().sorted();
    }

    @ParameterizedTest
    @MethodSource("packages")
    void aPackageUsesOnlyWhatItMay(String name) {
        String[] allowed = Stream.concat(Stream.of(name, "config", "model"), MAY_USE.get(name).stream())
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
                .resideOutsideOfPackages(ROOT + ".mcp", ROOT + ".tool")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework.ai..", "io.modelcontextprotocol.server..")
                .check(MAIN);
    }

    @Test
    void dockerJavaStaysInItsEngine() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".engine.docker")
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
    void packagesFormNoCycle() {
        slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(MAIN);
    }
}
