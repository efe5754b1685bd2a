package io.codesandbox.sandbox.transfer;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.codesandbox.config.Policies;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.Written;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what an import or export did. A folder may hold thousands of files, and each line costs the model's context. */
public final class TransferReport {
    private static final int MAX_SKIPPED = 50;
    /** What the model has to act on comes first. */
    private static final List<WriteStatus> BY_INTEREST = List.of(
            WriteStatus.CONFLICT,
            WriteStatus.EXISTS,
            WriteStatus.OVERWRITTEN,
            WriteStatus.WRITTEN,
            WriteStatus.UNCHANGED);

    public record Skipped(String path, String reason) {}

    /**
     * What clients see.
     *
     * @param fileCount the files and links that were copied
     * @param considered all that have a status, listed or not
     */
    public record Result(
            List<WrittenFile> files,
            @Nullable Integer fileCount,
            @Nullable Long totalBytes,
            @Nullable List<Skipped> skipped,
            @Nullable String location,
            @Nullable String hint,
            @JsonIgnore int considered) {}

    private final Policies.Transfers policy;
    private final List<WrittenFile> files = new ArrayList<>();
    private final List<WrittenFile> withPrevious = new ArrayList<>();
    private final Map<WriteStatus, List<WrittenFile>> byStatus = new EnumMap<>(WriteStatus.class);
    private final Set<Skipped> skipped = new LinkedHashSet<>();
    private final List<Skipped> notes = new ArrayList<>();
    private final StringJoiner hints = new StringJoiner(" ");
    private int unlistedSkips;
    private int copied;
    private long bytes;

    TransferReport(Policies.Transfers policy) {
        this.policy = policy;
    }

    void add(WrittenFile file, long size) {
        files.add(file);
        with(file.status()).add(file);
        if (file.previous() != null) {
            withPrevious.add(file);
        }
        if (file.status() == WriteStatus.WRITTEN || file.status() == WriteStatus.OVERWRITTEN) {
            copied++;
            bytes += size;
        }
    }

    void skip(String path, String reason) {
        if (skipped.size() < MAX_SKIPPED) {
            skipped.add(new Skipped(WorkspacePath.printable(path), reason));
        } else {
            unlistedSkips++;
        }
    }

    /** About a .git. It is listed however many entries were skipped. */
    void note(String path, String reason) {
        notes.add(new Skipped(WorkspacePath.printable(path), reason));
    }

    void passOver(WorkspacePath path, SandboxException refusal) {
        passOver(path, path.value(), refusal);
    }

    /** Notes an entry that cannot be copied, or refuses the call if the policy skips none. {@code named}: the entry, or its folder. */
    void passOver(WorkspacePath named, String path, SandboxException refusal) {
        boolean aboutTheEntry = switch (refusal.code()) {
            case INVALID_PATH, PATH_TRAVERSAL, UNSAFE_FILE_TYPE, INVALID_REQUEST -> named.isSubjectOf(refusal);
            default -> false;
        };
        if (!policy.skipsBadEntries() || !aboutTheEntry) {
            throw refusal;
        }
        skip(path, refusal.fault());
    }

    void hint(String sentence) {
        hints.add(sentence);
    }

    private List<WrittenFile> with(WriteStatus status) {
        return byStatus.computeIfAbsent(status, first -> new ArrayList<>());
    }

    /** The first of those that kept no previous file. */
    private Stream<WrittenFile> othersWith(WriteStatus status, int most) {
        return with(status).stream().filter(file -> file.previous() == null).limit(most);
    }

    Result result(@Nullable String location) {
        Optional.ofNullable(Written.of(with(WriteStatus.EXISTS)).hint()).ifPresent(hints::add);
        if (!with(WriteStatus.CONFLICT).isEmpty()) {
            hints.add(
                    "Files with status 'conflict' were changed or deleted by the user since they were last copied, and were left so. Export yours under another name, or import theirs with overwrite: true and make the change again.");
        }
        if (!withPrevious.isEmpty()) {
            hints.add(
                    withPrevious.size()
                            + " of the replaced files held something that this session had not seen. Each is kept beside the new one, with '.previous' added to its name. Tell the user.");
        }
        int most = policy.summarises() ? 20 : 100;
        List<WrittenFile> shown = files;
        if (files.size() > most) {
            shown = Stream.concat(
                            withPrevious.stream(), BY_INTEREST.stream().flatMap(status -> othersWith(status, most)))
                    .limit(most)
                    .toList();
            hints.add("Only " + most + " of the " + files.size() + " files are listed here.");
        }
        // Those on the top repository come last.
        List<Skipped> lastNotes = notes.subList(Math.max(0, notes.size() - MAX_SKIPPED), notes.size());
        unlistedSkips += notes.size() - lastNotes.size();
        skipped.addAll(lastNotes);
        if (unlistedSkips > 0) {
            hints.add(unlistedSkips + " more entries were skipped.");
        }
        return new Result(
                shown,
                policy.summarises() ? copied : null,
                policy.summarises() ? bytes : null,
                skipped.isEmpty() ? null : List.copyOf(skipped),
                location,
                hints.length() == 0 ? null : hints.toString(),
                files.size());
    }
}
