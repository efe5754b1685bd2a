package io.codesandbox.engine.kubernetes;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.PodDifference;
import io.codesandbox.engine.Requirement;
import io.codesandbox.model.Labels;
import io.codesandbox.model.Resources;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The cluster's answers to {@code doctor} and {@code status}. */
final class PodInspector implements Inspector {
    /** The rules of config/kubernetes/role.yaml, each as a verb, a resource and perhaps a subresource. */
    static final List<String> RULES = List.of(
            "create pods",
            "get pods",
            "list pods",
            "watch pods",
            "delete pods",
            "deletecollection pods",
            "create pods/exec",
            "get pods/exec",
            "create leases",
            "get leases",
            "list leases",
            "delete leases",
            "deletecollection leases");

    private final Cluster cluster;
    private final KubernetesSettings settings;

    PodInspector(Cluster cluster, KubernetesSettings settings) {
        this.cluster = cluster;
        this.settings = settings;
    }

    @Override
    public List<Place> places() {
        List<Place> places = new ArrayList<>();
        for (Path file : cluster.kubeconfig().files()) {
            places.add(new Place("kubeconfig", file.toString(), Files.isRegularFile(file) ? "present" : "absent"));
        }
        KubernetesClient client = cluster.connected();
        if (client != null) {
            var context = client.getConfiguration().getCurrentContext();
            places.add(new Place(
                    context == null ? "the in-cluster account" : "context " + context.getName(),
                    client.getMasterUrl().toString(),
                    "namespace " + client.getNamespace()));
        }
        return places;
    }

    @Override
    public List<Requirement> permissions() {
        return cluster.query(
                "review its own access",
                client -> RULES.stream()
                        .map(rule -> new Requirement(rule, isAllowed(client, rule.split("[ /]", -1))))
                        .toList());
    }

    private static boolean isAllowed(KubernetesClient client, String[] rule) {
        var review = new SelfSubjectAccessReviewBuilder()
                .withNewSpec()
                .withNewResourceAttributes()
                .withNamespace(client.getNamespace())
                .withGroup(rule[1].equals("leases") ? "coordination.k8s.io" : "")
                .withVerb(rule[0])
                .withResource(rule[1])
                .withSubresource(rule.length > 2 ? rule[2] : null)
                .endResourceAttributes()
                .endSpec()
                .build();
        var reviews = client.authorization().v1().selfSubjectAccessReview();
        return reviews.create(review).getStatus().getAllowed();
    }

    @Override
    public List<Requirement> inspect(String name, Resources resources) {
        return cluster.query(
                "get Pods",
                client -> PodHardening.requirements(client.pods().withName(name).require(), resources, settings));
    }

    @Override
    public List<String> runningProfiles() {
        return KubernetesEngine.managedPods(cluster)
                .filter(pod -> KubernetesEngine.state(pod) == ContainerEngine.State.LIVE)
                .map(pod -> Labels.profileOf(pod.getMetadata().getLabels()))
                .toList();
    }

    @Override
    public Optional<ContainerEngine.State> state(String name) {
        return cluster.query(
                "get Pods",
                client ->
                        Optional.ofNullable(client.pods().withName(name).get()).map(KubernetesEngine::state));
    }

    @Override
    public Set<PodDifference> differences() {
        return EnumSet.allOf(PodDifference.class);
    }
}
