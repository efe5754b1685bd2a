package io.codesandbox.mcp.binding;

import io.codesandbox.audit.AuditLog;
import io.codesandbox.model.ErrorCode;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.stereotype.Component;

/** Every tool, by name. */
@Component
public class ToolCatalog {
    private static final Logger log = LoggerFactory.getLogger(ToolCatalog.class);

    private final Map<String, ToolAdapter> tools = new TreeMap<>();
    private final AuditLog audit;

    ToolCatalog(List<ToolBean> beans, DescriptionPlaceholders placeholders, AuditLog audit) {
        this.audit = audit;
        for (ToolBean bean : beans) {
            for (Method method : bean.getClass().getDeclaredMethods()) {
                Tool declared = method.getAnnotation(Tool.class);
                if (declared != null && bean.offers(declared.name())) {
                    ToolAdapter tool = new ToolAdapter(bean, method, placeholders, audit);
                    tools.put(tool.name(), tool);
                }
            }
        }
    }

    public Optional<ToolAdapter> find(String name) {
        return Optional.ofNullable(tools.get(name));
    }

    public List<SyncToolSpecification> specifications() {
        return tools.values().stream().map(ToolAdapter::specification).toList();
    }

    /** Audits a call to a tool that does not exist, and returns what to tell the client. */
    public String refuseUnknown(ToolCall call) {
        log.debug("Call {} names no tool of this server", call.number());
        audit.write(call.auditRecord("unknown", call.session(), ErrorCode.INVALID_REQUEST));
        return "Unknown tool. The tools are: " + String.join(", ", tools.keySet()) + ".";
    }
}
