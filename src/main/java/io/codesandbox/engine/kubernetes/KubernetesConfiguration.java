package io.codesandbox.engine.kubernetes;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.engine.EngineChoice;
import io.codesandbox.engine.Inspector;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** A cluster as the engine. Nothing here touches it: the first call does. */
@Configuration(proxyBeanMethods = false)
@Conditional(EngineChoice.Cluster.class)
public class KubernetesConfiguration {
    @Bean
    Cluster cluster(SandboxProperties settings) {
        return new Cluster(new Kubeconfig(settings.kubernetes()));
    }

    @Bean
    KubernetesEngine containerEngine(Cluster cluster, SandboxProperties settings) {
        return new KubernetesEngine(cluster, settings.kubernetes());
    }

    @Bean
    Inspector inspector(Cluster cluster, SandboxProperties settings) {
        return new PodInspector(cluster, settings.kubernetes());
    }
}
