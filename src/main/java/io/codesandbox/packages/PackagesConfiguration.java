package io.codesandbox.packages;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.UserFolders;
import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import java.util.function.Supplier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The package list as a bean. */
@Configuration(proxyBeanMethods = false)
public class PackagesConfiguration {
    /** A cluster has the added packages only if the operator has pushed that image and named it. */
    @Bean
    Supplier<Additions> additions(SandboxProperties settings) {
        boolean stockImageOnCluster = settings.engine() == SandboxProperties.Engine.KUBERNETES
                && settings.kubernetes().reference(BuiltInImage.TOOLBOX).equals(BuiltInImage.TOOLBOX.reference());
        return stockImageOnCluster
                ? () -> Additions.NONE
                : new CurrentAdditions(PackageList.fileIn(UserFolders.current().config()));
    }
}
