package io.codesandbox.engine.kubernetes;

import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.FailureText;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the client is told when the API refuses a request. The cluster's own words go only in the cause. */
final class ApiFaults {
    private static final String SEE = " See docs/kubernetes.md.";

    private ApiFaults() {}

    static SandboxException explain(Throwable failure, String action, ErrorCode otherwise) {
        int status = status(failure);
        String words = String.valueOf(failure.getMessage());
        IOException cause = new IOException(
                failure instanceof KubernetesClientException answer && answer.getStatus() != null
                        ? answer.getStatus().getMessage()
                        : FailureText.describe(failure));
        if (status == 403 && words.matches("(?s).*(exceeded quota|failed quota|unknown for quota).*")) {
            return new SandboxException(
                    ErrorCode.CONTAINER_START_FAILED,
                    "The namespace's resource quota has no room for another sandbox. Destroy one, or try again later.",
                    cause);
        }
        String refusal = isLoggedOut(failure)
                ? "The cluster does not accept the server's credentials. The user must log in again."
                : refusal(status, words, action);
        if (refusal != null) {
            return unavailable(refusal + SEE, cause);
        }
        if (status == 0) {
            return unavailable(
                    "The Kubernetes cluster does not answer. The user must check it; then try again.", cause);
        }
        String message = "The cluster failed to " + action + ". Try again; the server's log has its reason.";
        return new SandboxException(otherwise, message, cause);
    }

    private static @Nullable String refusal(int status, String words, String action) {
        String policy = "A policy of the cluster refuses to " + action + ". The server's log has its reason.";
        if (status / 100 == 4 && words.matches("(?s).*denied (the )?request.*")) {
            return policy;
        }
        if (status == 404 && words.contains("namespaces \"")) {
            return "The namespace does not exist. The user must create it, or set CODE_SANDBOX_KUBERNETES_NAMESPACE.";
        }
        if (status != 403) {
            return null;
        }
        if (words.contains("RuntimeClass")) {
            return "The cluster has no runtime class of the name in CODE_SANDBOX_KUBERNETES_RUNTIME_CLASS.";
        }
        // A refused WebSocket upgrade has no message from the API, so that counts too.
        return words.matches("(?s).*User .* cannot .*") || !words.contains("forbidden")
                ? "The server's account lacks the permission to " + action + ". The user must grant it the Role."
                : policy;
    }

    /**
     * Whether the cluster did not accept the user. A credential plug-in that fails gives no token, so the request is
     * anonymous.
     */
    static boolean isLoggedOut(Throwable failure) {
        return status(failure) == 401
                || (status(failure) == 403
                        && String.valueOf(failure.getMessage()).contains("system:anonymous"));
    }

    /** The API's HTTP status, or 0 if the failure is not an answer from it. */
    static int status(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof KubernetesClientException answer && answer.getCode() > 0) {
                return answer.getCode();
            }
            if (cause instanceof WebSocketHandshakeException answer) {
                return answer.getResponse().code();
            }
        }
        return 0;
    }
}
