package io.codesandbox.supervisor;

import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Sizes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Speaks the part of the frame protocol that is about the workspace. */
final class WorkspaceFilesClient implements WorkspaceFiles {
    private static final int MAX_LISTED_PATH = 256 * (WorkspacePath.MAX_DEPTH + 1);
    private static final int PATHS_PER_FRAME = 1000;
    /** A transfer gets one more second for each of these. */
    private static final int SLOWEST_BYTES_PER_SECOND = Sizes.MIB;

    private final Channel channel;
    private final Duration patience;

    WorkspaceFilesClient(Channel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
    }

    @Override
    public List<Status> stat(List<WorkspacePath> paths) {
        List<Status> statuses = new ArrayList<>();
        for (int from = 0; from < paths.size(); from += PATHS_PER_FRAME) {
            List<WorkspacePath> some = paths.subList(from, Math.min(paths.size(), from + PATHS_PER_FRAME));
            statuses.addAll(channel.ask(
                    patience,
                    FileRequest.STAT.start().paths(some),
                    reply -> some.stream()
                            .map(path -> new Status(reply.choice(Kind.values()), reply.size(), (int)
                                    reply.number(4, path.components().size())))
                            .toList()));
        }
        return statuses;
    }

    @Override
    public Listing list(WorkspacePath folder, int depth, int limit) {
        return channel.exchange(patience, () -> {
            channel.send(FileRequest.LIST
                    .start()
                    .string(folder.value())
                    .number(depth, 4)
                    .number(limit, 4));
            List<Entry> entries = new ArrayList<>();
            Reply reply = channel.receive();
            long nameChars = 0;
            for (int seen = 0; reply.is(Reply.DATA) && seen < limit; seen++, reply = channel.receive()) {
                Kind kind = reply.choice(Kind.values());
                if (kind != Kind.FILE && kind != Kind.DIRECTORY && kind != Kind.OTHER) {
                    throw SupervisorException.garbled("an entry that does not exist");
                }
                long size = reply.size();
                Entry entry = reply.end(new Entry(reply.string(MAX_LISTED_PATH), kind, size));
                nameChars += entry.path().length();
                if (nameChars <= WorkspacePath.MAX_CHARS_PER_CALL) {
                    entries.add(entry);
                }
            }
            boolean more = reply.expect(Reply.OK).flag();
            return reply.end(new Listing(entries, more || nameChars > WorkspacePath.MAX_CHARS_PER_CALL));
        });
    }

    @Override
    public void read(WorkspacePath file, long offset, long length, Consumer<ByteBuffer> sink) {
        channel.exchange(patience.plusSeconds(length / SLOWEST_BYTES_PER_SECOND), () -> {
            channel.send(FileRequest.READ
                    .start()
                    .string(file.value())
                    .number(offset, 8)
                    .number(length, 8));
            for (long left = length; left > 0; ) {
                ByteBuffer bytes = channel.receive().expect(Reply.DATA).bytes(left);
                left -= bytes.remaining();
                sink.accept(bytes);
            }
            return channel.receive().expect(Reply.OK).end(true);
        });
    }

    @Override
    public boolean write(List<Upload> files) {
        try {
            files.forEach(this::stage);
        } catch (SandboxException e) {
            commit(false);
            throw e;
        }
        return commit(true);
    }

    private void stage(Upload file) {
        channel.tell(patience, FileRequest.STAGE.start().string(file.path().value()));
        file.content().writeTo(bytes -> channel.tellInChunks(patience, FileRequest.CHUNK::start, bytes));
    }

    private boolean commit(boolean keep) {
        return channel.ask(patience, FileRequest.COMMIT.start().number(keep ? 1 : 0, 1), Reply::flag);
    }

    @Override
    public void delete(List<WorkspacePath> paths) {
        channel.ask(patience, FileRequest.DELETE.start().paths(paths), reply -> true);
    }

    @Override
    public Census scan() {
        return channel.ask(patience, FileRequest.SCAN.start(), reply -> new Census(reply.count(), reply.count()));
    }
}
