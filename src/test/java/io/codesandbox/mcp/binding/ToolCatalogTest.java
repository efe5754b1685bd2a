package io.codesandbox.mcp.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.audit.AuditLog;
import io.codesandbox.audit.AuditSettings;
import io.codesandbox.model.MemoryBudget;
import io.codesandbox.support.Json;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.aop.framework.ProxyFactory;

class ToolCatalogTest {
    record Nothing() {}

    record Greeting(String text) {}

    static class Greeter implements ToolBean {
        @Tool(name = "greet", description = "Greets.")
        @ToolHints(title = "Greet", readOnly = true)
        Greeting greet(Nothing request, ToolCall call) {
            return new Greeting("hello");
        }
    }

    private static ToolCatalog catalog(ToolBean... beans) {
        return new ToolCatalog(
                List.of(beans),
                new DescriptionPlaceholders(Map.of()),
                new AuditLog(new AuditSettings(null, 1, 1), Clock.systemUTC()));
    }

    private static ToolBean proxy(boolean classBased) {
        ProxyFactory factory = new ProxyFactory(new Greeter());
        factory.setProxyTargetClass(classBased);
        factory.addAdvice((MethodInterceptor) call -> {
            Object result = call.proceed();
            return result instanceof Greeting greeting ? new Greeting(greeting.text() + ", advised") : result;
        });
        return (ToolBean) factory.getProxy();
    }

    @Test
    void aProxiedBeanKeepsItsToolsAndItsAdvice() {
        assertThat(catalog(proxy(true))
                        .find("greet")
                        .orElseThrow()
                        .answer(new ToolCall(Json.WIRE.createObjectNode(), null, () -> false, new MemoryBudget()))
                        .structuredContent()
                        .toString())
                .contains("hello, advised");
    }

    @Test
    void aProxyThatHidesTheToolsStopsTheStart() {
        assertThatThrownBy(() -> catalog(proxy(false)))
                .hasMessageContaining("Greeter has no @Tool method that can be called");
    }

    @Test
    void twoToolsOfOneNameStopTheStart() {
        assertThatThrownBy(() -> catalog(new Greeter(), new Greeter())).hasMessage("Two tools are named greet");
    }
}
