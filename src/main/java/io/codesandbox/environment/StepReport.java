package io.codesandbox.environment;

import io.codesandbox.engine.ImageSteps;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads what a step prints, which containers/environment/recipes/programs.py describes. A package's code can forge it. */
final class StepReport implements Function<String, ImageSteps.Verdict> {
    private final Progress progress;
    private final Map<String, JsonNode> needs = new TreeMap<>();
    private @Nullable String failure;

    StepReport(Progress progress) {
        this.progress = progress;
    }

    @Override
    public ImageSteps.Verdict apply(String line) {
        JsonNode message = parse(line);
        if (message.has("done")) {
            return ImageSteps.Verdict.SAVE;
        }
        if (message.has("failed")) {
            failure = printable(message.path("failed"));
            return ImageSteps.Verdict.DISCARD;
        }
        if (message.has("needs")) {
            message.path("needs").forEachEntry(needs::put);
            return ImageSteps.Verdict.DISCARD;
        }
        if (message.has("say")) {
            progress.note(printable(message.path("say")));
        } else if (message.has("log")) {
            progress.output(printable(message.path("log")));
        }
        return ImageSteps.Verdict.GO_ON;
    }

    private static JsonNode parse(String line) {
        try {
            return JsonMapper.shared().readTree(line);
        } catch (JacksonException e) {
            return JsonMapper.shared().createObjectNode();
        }
    }

    /** An installer may print anything, and must not steer the terminal. */
    private static String printable(JsonNode text) {
        return text.asString("").replaceAll("\u001b\\[[\\d;?]*[A-Za-z]", "").replaceAll("[\\p{Cc}&&[^\\n]]", " ");
    }

    /** What the next fetch must know, after a step that saved nothing. Its failure is thrown. */
    Map<String, JsonNode> needs() {
        if (failure != null) {
            throw new SandboxException(ErrorCode.INVALID_REQUEST, failure);
        }
        return needs;
    }
}
