package io.codesandbox.engine.docker;

import io.codesandbox.model.Resources;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What sound engines say of themselves and of a hardened container. */
public final class EngineAnswers {
    public static final Resources RESOURCES = new Resources(512L << 20, 1, 128, 64L << 20, 64L << 20, false);

    public static final String DOCKER_INFO = """
            {"OSType": "linux", "MemoryLimit": true, "SwapLimit": true, "CpuCfsQuota": true, "PidsLimit": true,
             "SecurityOptions": ["name=seccomp,profile=builtin"], "Runtimes": {"runc": {}}}""";

    public static final String PODMAN_INFO = """
            {"host": {"cgroupVersion": "v2", "cgroupManager": "systemd", "cgroupControllers": ["cpu", "memory", "pids"],
                      "security": {"rootless": true, "seccompEnabled": true}}}""";

    public static final String CONTAINER = """
            {"Config": {"User": "65532:65532"}, "Mounts": [],
             "HostConfig": {"Memory": 536870912, "MemorySwap": 536870912, "CpuPeriod": 100000, "CpuQuota": 100000,
                            "PidsLimit": 128, "ReadonlyRootfs": true, "NetworkMode": "none", "AutoRemove": true,
                            "LogConfig": {"Type": "none"}, "Privileged": false, "CapAdd": null, "CapDrop": ["ALL"],
                            "SecurityOpt": ["no-new-privileges"], "Devices": [],
                            "PidMode": "", "IpcMode": "private", "UTSMode": ""}}""";

    private EngineAnswers() {}

    public static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    /** The answer with one value replaced. */
    public static JsonNode with(String answer, String pointer, String value) {
        JsonNode changed = json(answer);
        JsonPointer place = JsonPointer.compile(pointer);
        ((ObjectNode) changed.at(place.head())).set(place.last().getMatchingProperty(), json(value));
        return changed;
    }
}
