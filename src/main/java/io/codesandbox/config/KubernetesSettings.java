package io.codesandbox.config;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxImage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Everything under {@code code-sandbox.kubernetes.*}; docs/kubernetes.md describes each. Empty means unset.
 *
 * @param images the names under which the nodes find the built-in images, by their ids
 * @param javascriptImage another spelling of {@code images.javascript}
 * @param pythonImage another spelling of {@code images.python}
 * @param nodeSelector entries of the form key=value
 */
public record KubernetesSettings(
        @DefaultValue("") String kubeconfig,
        @DefaultValue("") String context,
        @DefaultValue("") String namespace,
        @DefaultValue Map<String, String> images,
        @DefaultValue("") String javascriptImage,
        @DefaultValue("") String pythonImage,
        @DefaultValue("") String runtimeClass,
        @DefaultValue List<String> nodeSelector,
        @DefaultValue("") String pullSecret,
        @DefaultValue("0.1") double cpuRequest) {

    private static final String LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";

    public KubernetesSettings {
        check("namespace", namespace, LABEL, "a namespace's name");
        check("runtime-class", runtimeClass, LabelList.DNS_NAME, "a RuntimeClass's name");
        check("pull-secret", pullSecret, LabelList.DNS_NAME, "a Secret's name");
        check("javascript-image", javascriptImage, SandboxProfiles.IMAGE.pattern(), "an image's name");
        check("python-image", pythonImage, SandboxProfiles.IMAGE.pattern(), "an image's name");
        images.forEach((id, name) -> {
            if (BuiltInImage.ALL.stream().noneMatch(image -> image.id().equals(id))) {
                throw SettingException.about(
                        "kubernetes.images",
                        "must have keys from: "
                                + BuiltInImage.ALL.stream()
                                        .map(BuiltInImage::id)
                                        .collect(Collectors.joining(", ")) + ".");
            }
            check("images." + id, name, SandboxProfiles.IMAGE.pattern(), "an image's name");
        });
        LabelList.parse("kubernetes.node-selector", nodeSelector);
        if (Double.isNaN(cpuRequest) || cpuRequest < 0.001 || cpuRequest > 64) {
            throw SettingException.about("kubernetes.cpu-request", "must be from 0.001 to 64.");
        }
        file(kubeconfig);
    }

    public Optional<Path> kubeconfigFile() {
        return file(kubeconfig);
    }

    /** The name under which the nodes find an image. */
    public String reference(SandboxImage image) {
        if (!(image instanceof BuiltInImage builtIn)) {
            return image.reference();
        }
        Map<String, String> otherSpellings = Map.of("javascript", javascriptImage, "python", pythonImage);
        return Stream.of(images, otherSpellings)
                .map(names -> names.getOrDefault(builtIn.id(), ""))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse(image.reference());
    }

    public Map<String, String> nodeLabels() {
        return LabelList.parse("kubernetes.node-selector", nodeSelector);
    }

    private static Optional<Path> file(String text) {
        return text.isEmpty()
                ? Optional.empty()
                : Optional.of(UserFolders.current().absolute("kubernetes.kubeconfig", text));
    }

    private static void check(String key, String value, String pattern, String expected) {
        if (!value.isEmpty() && !value.matches(pattern)) {
            throw SettingException.about("kubernetes." + key, "must be " + expected + ".");
        }
    }
}
