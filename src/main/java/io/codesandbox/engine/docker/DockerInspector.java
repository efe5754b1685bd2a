package io.codesandbox.engine.docker;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.PodDifference;
import io.codesandbox.engine.Requirement;
import io.codesandbox.engine.docker.api.EngineApi;
import io.codesandbox.engine.docker.dialect.Hardening;
import io.codesandbox.engine.docker.discovery.EngineFinder;
import io.codesandbox.model.Labels;
import io.codesandbox.model.Resources;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Docker's or Podman's answers to {@code doctor} and {@code status}. */
final class DockerInspector implements Inspector {
    private final EngineFinder finder;

    DockerInspector(EngineFinder finder) {
        this.finder = finder;
    }

    @Override
    public List<Place> places() {
        return finder.places();
    }

    @Override
    public List<Requirement> permissions() {
        return List.of();
    }

    @Override
    public List<Requirement> inspect(String name, Resources resources) {
        return finder.query(engine ->
                Hardening.requirements(engine.api().get("/containers/" + name + "/json"), resources, engine.dialect()));
    }

    @Override
    public List<String> runningProfiles() {
        return finder.query(engine -> DockerEngine.managed(engine, false)).stream()
                .map(container -> Labels.profileOf(container.getLabels()))
                .toList();
    }

    @Override
    public Optional<ContainerEngine.State> state(String name) {
        return finder.query(engine -> {
            try {
                JsonNode container = engine.api().get("/containers/" + name + "/json");
                return Optional.of(
                        DockerEngine.state(container.at("/State/Status").asString("")));
            } catch (RuntimeException e) {
                // Podman gives an internal error for a container that it is removing at that moment.
                if (EngineApi.status(e) == 404 || String.valueOf(e.getMessage()).contains("no such container")) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    @Override
    public Set<PodDifference> differences() {
        return Set.of();
    }
}
