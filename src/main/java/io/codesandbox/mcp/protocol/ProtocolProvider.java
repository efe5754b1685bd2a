package io.codesandbox.mcp.protocol;

import io.codesandbox.mcp.binding.ToolCatalog;
import io.codesandbox.mcp.transport.Outbox;
import io.codesandbox.mcp.transport.StdioTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Mono;

/** Where Spring AI's server meets our transport: it hands over its session factory, and the protocols are built on that. */
public final class ProtocolProvider implements McpServerTransportProvider {
    private final StdioTransport transport;
    private final ToolCatalog catalog;
    private final ServerIdentity identity;

    public ProtocolProvider(StdioTransport transport, ToolCatalog catalog, ServerIdentity identity) {
        this.transport = transport;
        this.catalog = catalog;
        this.identity = identity;
    }

    @Override
    public void setSessionFactory(McpServerSession.Factory factory) {
        Outbox outbox = transport.outbox();
        InFlightCalls calls = new InFlightCalls(catalog, new SessionCallQueue(), outbox);
        // Built on first use, so that a client with the handshake does not wait for it.
        Supplier<StatelessProtocol> stateless =
                SingletonSupplier.of(() -> new StatelessProtocol(catalog, calls, identity));
        transport.deliverTo(
                new ProtocolRouter(new HandshakeProtocol(factory, calls, outbox), stateless, catalog, calls, outbox));
    }

    @Override
    public Mono<Void> notifyClients(String method, Object params) {
        return Mono.fromRunnable(() -> transport.outbox().send(new McpSchema.JSONRPCNotification(method, params)));
    }

    @Override
    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }
}
