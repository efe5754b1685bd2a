package io.codesandbox.engine.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** States that the test cluster cannot be brought into. */
class PodFaultsTest {
    private static Pod pod(String status) {
        return new KubernetesSerialization()
                .unmarshal("{\"metadata\": {}, \"status\": " + status.replace('\'', '"') + "}", Pod.class);
    }

    private static Pod sandbox(String state) {
        return pod("{'containerStatuses': [{'name': 'sandbox', 'state': " + state + "}]}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'waiting': {'reason': 'ErrImagePull', 'message': 'private'}}         | image is missing
            {'waiting': {'reason': 'ImagePullBackOff', 'message': 'private'}}     | image is missing
            {'waiting': {'reason': 'CreateContainerError', 'message': 'private'}} | could not create
            {'terminated': {'reason': 'StartError', 'message': 'private'}}        | this release's supervisor
            """)
    void aStartThatFailsIsNamedWithoutTheClustersWords(String state, String words) {
        assertThat(PodFaults.cannotStart(sandbox(state)).orElseThrow())
                .hasMessageContaining(words)
                .hasMessageNotContaining("private");
    }

    @Test
    void aPodThatIsMerelySlowIsNoFault() {
        assertThat(PodFaults.cannotStart(sandbox("{'waiting': {'reason': 'ContainerCreating'}}")))
                .isEmpty();
        assertThat(PodFaults.cannotStart(pod("null"))).isEmpty();
    }

    @Test
    void anEndIsPutDownToMemoryOnlyIfTheSandboxItselfWasKilled() {
        assertThat(PodFaults.ended(sandbox("{'terminated': {'reason': 'OOMKilled', 'exitCode': 137}}"))
                        .map(SandboxException::code))
                .contains(ErrorCode.OUT_OF_MEMORY);
        assertThat(PodFaults.ended(sandbox("{'terminated': {'reason': 'Error', 'exitCode': 137}}"))
                        .map(SandboxException::code))
                .contains(ErrorCode.OUT_OF_MEMORY);
        assertThat(PodFaults.ended(sandbox("{'terminated': {'reason': 'OOMKilled', 'exitCode': 0}}")))
                .isEmpty();
    }

    @Test
    void aNodeUnderPressureEvictsWithoutDeleting() {
        assertThat(PodFaults.ended(pod("{'phase': 'Failed', 'reason': 'Evicted'}"))
                        .orElseThrow())
                .hasMessageContaining("evicted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | Unauthorized private                                  | log in again
            403 | pods private is forbidden: violates PodSecurity       | A policy of the cluster
            400 | admission webhook private denied the request          | A policy of the cluster
            403 | pods is forbidden: User private cannot create pods    | lacks the permission to create Pods
            422 | private is forbidden: policy denied request           | A policy of the cluster
            403 | private: User system:anonymous cannot create pods     | log in again
            404 | namespaces "private" not found                        | namespace does not exist
            500 | private                                               | failed to create Pods
            0   | private                                               | does not answer
            """)
    void aRefusedRequestIsNamedWithoutTheClustersWords(int status, String answer, String words) {
        var failure = new KubernetesClientException(
                answer,
                status,
                new StatusBuilder().withCode(status).withMessage(answer).build());

        assertThat(ApiFaults.explain(failure, "create Pods", ErrorCode.CONTAINER_START_FAILED))
                .hasMessageContaining(words)
                .hasMessageNotContaining("private");
    }
}
