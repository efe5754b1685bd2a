package io.codesandbox.engine.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads from a Pod's status why it cannot start, or why it ended. The cluster's own words go only in the cause. */
final class PodFaults {
    private PodFaults() {}

    static boolean isRunning(Pod pod) {
        var running = containers(pod).stream().filter(each -> each.getState().getRunning() != null);
        return running.count() == pod.getSpec().getContainers().size();
    }

    static Optional<SandboxException> unschedulable(Pod pod) {
        return condition(pod, "PodScheduled", "False")
                .map(condition -> failedStart(
                        "The sandbox's Pod is unschedulable: no node has room for it, or matches the node selector. Destroy a sandbox, or try again later.",
                        condition.getMessage()));
    }

    /** Why the Pod cannot start, if its status gives a reason that waiting will not cure. */
    static Optional<SandboxException> cannotStart(Pod pod) {
        Optional<SandboxException> found = disruption(pod);
        for (ContainerStatus container : containers(pod)) {
            found = found.or(() -> cannotStart(container));
        }
        if (found.isEmpty() && "Failed".equals(status(pod).getPhase())) {
            String message = "The node refused the sandbox's Pod. Try again; the server's log has its reason.";
            return Optional.of(failedStart(message, status(pod).getMessage()));
        }
        return found;
    }

    private static Optional<SandboxException> cannotStart(ContainerStatus container) {
        var waiting = container.getState().getWaiting();
        if (waiting != null && String.valueOf(waiting.getReason()).contains("Image")) {
            return Optional.of(fault(
                    ErrorCode.CONTAINER_UNAVAILABLE,
                    "The profile's image is missing on the node, and could not be pulled: only one named by its digest is. See docs/kubernetes.md.",
                    waiting.getMessage()));
        }
        if (waiting != null && String.valueOf(waiting.getReason()).endsWith("Error")) {
            return Optional.of(failedStart(
                    "The node could not create the container. The server's log has its reason.", waiting.getMessage()));
        }
        return Optional.ofNullable(container.getState().getTerminated())
                .map(ended -> failedStart(
                        "The container ended as it started. Its image must hold this release's supervisor; see docs/kubernetes.md.",
                        ended.getReason() + ", exit code " + ended.getExitCode() + ": " + ended.getMessage()));
    }

    /** Why a running sandbox ended, where the cluster knows better than "it stopped". */
    static Optional<SandboxException> ended(Pod pod) {
        // The runtime's OOMKilled reason is unreliable: it can be missing, or be left from a program that was killed
        // long before. So exit code 137 is judged together with whether the cluster itself ended the Pod.
        boolean endedByCluster = deletion(pod).isPresent()
                || "DeadlineExceeded".equals(status(pod).getReason());
        Optional<String> killed = termination(pod)
                .filter(ended -> Objects.equals(ended.getExitCode(), 137))
                .map(ContainerStateTerminated::getReason)
                .filter(reason -> reason.equals("OOMKilled") || (!endedByCluster && reason.equals("Error")));
        String message = "The node killed the sandbox, as it does when the sandbox runs out of memory.";
        return eviction(pod)
                .or(() -> killed.map(reason -> fault(ErrorCode.OUT_OF_MEMORY, message, reason)))
                .or(() -> deletion(pod));
    }

    /** Whether the node has reported the end, so that the status has no more to tell. */
    static boolean hasEnded(Pod pod) {
        return disruption(pod).isPresent() || termination(pod).isPresent();
    }

    private static Optional<SandboxException> disruption(Pod pod) {
        return eviction(pod).or(() -> deletion(pod));
    }

    private static Optional<SandboxException> eviction(Pod pod) {
        Optional<String> eviction = "Evicted".equals(status(pod).getReason())
                ? Optional.of(String.valueOf(status(pod).getMessage()))
                : condition(pod, "DisruptionTarget", "True").map(condition -> String.valueOf(condition.getMessage()));
        String message = "The cluster evicted the sandbox's Pod, to drain its node or to make room.";
        return eviction.map(words -> fault(ErrorCode.CONTAINER_UNAVAILABLE, message, words));
    }

    private static Optional<SandboxException> deletion(Pod pod) {
        return Optional.ofNullable(pod.getMetadata().getDeletionTimestamp()).map(time -> deleted());
    }

    static SandboxException deleted() {
        return fault(ErrorCode.CONTAINER_UNAVAILABLE, "The sandbox's Pod was deleted from outside.", "deleted");
    }

    private static Optional<ContainerStateTerminated> termination(Pod pod) {
        return containers(pod).stream()
                .filter(container -> PodManifest.SANDBOX.equals(container.getName()))
                .findFirst()
                .map(sandbox -> sandbox.getState().getTerminated());
    }

    private static List<ContainerStatus> containers(Pod pod) {
        return status(pod).getContainerStatuses().stream()
                .filter(container -> container.getState() != null)
                .toList();
    }

    private static Optional<PodCondition> condition(Pod pod, String type, String value) {
        return status(pod).getConditions().stream()
                .filter(condition -> type.equals(condition.getType()) && value.equals(condition.getStatus()))
                .findFirst();
    }

    static PodStatus status(Pod pod) {
        return requireNonNullElse(pod.getStatus(), new PodStatus());
    }

    private static SandboxException failedStart(String message, @Nullable String clustersWords) {
        return fault(ErrorCode.CONTAINER_START_FAILED, message, clustersWords);
    }

    private static SandboxException fault(ErrorCode code, String message, @Nullable String clustersWords) {
        return new SandboxException(code, message, new IOException(clustersWords));
    }
}
