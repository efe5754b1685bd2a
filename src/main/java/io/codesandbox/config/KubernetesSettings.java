package io.codesandbox.config;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxImage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Everything under {@code code-sandbox.kubernetes.*}; docs/kubernetes.md describes each. Empty means unset.
 *
 * @param images the names under which the nodes find the built-in images, by their ids, and the project's
 *
 * @param nodeSelector entries of the form key=value
 */
public record KubernetesSettings(
        @DefaultValue("") String kubeconfig,
        @DefaultValue("") String context,
        @DefaultValue("") String namespace,
        @DefaultValue Map<String, String> images,

        @DefaultValue("") String runtimeClass,
        @DefaultValue List<String> nodeSelector,
        @DefaultValue("") String pullSecret,
        @DefaultValue("0.1") double cpuRequest) {

    private static final String PROJECT = "project";
    private static final String LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";

    public KubernetesSettings {
        check("namespace", namespace, LABEL, "a namespace's name");
        check("runtime-class", runtimeClass, LabelList.DNS_NAME, "a RuntimeClass's name");
        check("pull-secret", pullSecret, LabelList.DNS_NAME, "a Secret's name");

        List<String> ids = Stream.concat(BuiltInImage.ALL.stream().map(BuiltInImage::id), Stream.of(PROJECT))
                .toList();
        images.forEach((id, name) -> {
            if (!ids.contains(id)) {
                throw SettingException.about(
                        "kubernetes.images", "must have keys from: " + String.join(", ", ids) + ".");
            }
            check("images." + id, name, SandboxProfiles.IMAGE.pattern(), "an image's name");
        });
        LabelList.parse("kubernetes.node-selector", nodeSelector);
        if (Double.isNaN(cpuRequest) || cpuRequest < 0.001 || cpuRequest > 64) {
            throw SettingException.about("kubernetes.cpu-request", "must be from 0.001 to 64.");
        }
        UserFolders.current().optional("kubernetes.kubeconfig", kubeconfig);
    }

    public Optional<Path> kubeconfigFile() {
        return UserFolders.current().optional("kubernetes.kubeconfig", kubeconfig);
    }

    /** The name under which the nodes find an image. */
    public String reference(SandboxImage image) {
        String named = image instanceof BuiltInImage builtIn ? images.getOrDefault(builtIn.id(), "") : "";
        return named.isEmpty() ? image.reference() : named;
    }

    /** The name of the image that {@code prepare} made, if the operator has pushed one. */
    public Optional<String> projectImage() {
        return Optional.ofNullable(images.get(PROJECT)).filter(name -> !name.isEmpty());
    }

    public Map<String, String> nodeLabels() {
        return LabelList.parse("kubernetes.node-selector", nodeSelector);
    }

    private static void check(String key, String value, String pattern, String expected) {
        if (!value.isEmpty() && !value.matches(pattern)) {
            throw SettingException.about("kubernetes." + key, "must be " + expected + ".");
        }
    }
}
