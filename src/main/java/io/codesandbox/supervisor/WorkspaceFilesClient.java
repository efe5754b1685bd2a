package io.codesandbox.supervisor;

import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Sizes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Speaks the part of the frame protocol that is about the workspace. */
final class WorkspaceFilesClient implements WorkspaceFiles {
    private static final int MAX_LISTED_PATH = 256 * (WorkspacePath.MAX_DEPTH + 1);
    private static final int MAX_LINK_TARGET = 4096;
    private static final int PATHS_PER_FRAME = 1000;
    /** A transfer gets one more second for each of these. */
    private static final int SLOWEST_BYTES_PER_SECOND = Sizes.MIB;

    private static final int SLOWEST_ENTRIES_PER_SECOND = 2000;

    private final Channel channel;
    private final Duration patience;
    private BatchWriter batch = new BatchWriter(this::tell);
    private int staged;

    WorkspaceFilesClient(Channel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
    }

    @Override
    public List<Status> stat(List<WorkspacePath> paths) {
        List<Status> statuses = new ArrayList<>();
        for (List<WorkspacePath> some : inFrames(paths)) {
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

    private static List<List<WorkspacePath>> inFrames(List<WorkspacePath> paths) {
        return IntStream.iterate(0, from -> from < paths.size(), from -> from + PATHS_PER_FRAME)
                .mapToObj(from -> paths.subList(from, Math.min(paths.size(), from + PATHS_PER_FRAME)))
                .toList();
    }

    @Override
    public List<Description> describe(List<WorkspacePath> paths) {
        List<Description> all = new ArrayList<>();
        long[] targetChars = {0};
        for (List<WorkspacePath> some : inFrames(paths)) {
            all.addAll(channel.exchange(patience, () -> {
                channel.send(FileRequest.DESCRIBE.start().paths(some));
                List<Description> found = new ArrayList<>();
                Reply last = receiveEach(some.size(), reply -> {
                    var entry = new Description(
                            reply.choice(Kind.values()), reply.size(), reply.flag(), reply.string(MAX_LINK_TARGET));
                    targetChars[0] += entry.linkTarget().length();
                    // Past the bound, a link counts as a special file.
                    found.add(
                            targetChars[0] <= WorkspacePath.MAX_CHARS_PER_CALL
                                    ? entry
                                    : new Description(entry.kind(), entry.size(), entry.executable(), ""));
                });
                if (found.size() < some.size()) {
                    throw SupervisorException.garbled("fewer entries than were asked for");
                }
                return last.end(found);
            }));
        }
        return all;
    }

    @Override
    public Listing list(WorkspacePath folder, int depth, int limit, List<String> folded) {
        return channel.exchange(patience.plusSeconds(limit / SLOWEST_ENTRIES_PER_SECOND), () -> {
            channel.send(FileRequest.LIST
                    .start()
                    .string(folder.value())
                    .number(depth, 4)
                    .number(limit, 4)
                    .strings(folded));
            List<Entry> entries = new ArrayList<>();
            long[] nameChars = {0};
            Reply last = receiveEach(limit, reply -> {
                Kind kind = reply.choice(Kind.values());
                if (kind != Kind.FILE && kind != Kind.DIRECTORY && kind != Kind.OTHER) {
                    throw SupervisorException.garbled("an entry that does not exist");
                }
                long size = reply.size();
                Entry entry = new Entry(reply.string(MAX_LISTED_PATH), kind, size);
                nameChars[0] += entry.path().length();
                if (nameChars[0] <= WorkspacePath.MAX_CHARS_PER_CALL) {
                    entries.add(entry);
                }
            });
            boolean more = last.flag();
            return last.end(new Listing(entries, more || nameChars[0] > WorkspacePath.MAX_CHARS_PER_CALL));
        });
    }

    /** Lets the decoder take up to that many items from DATA frames, and returns the OK that follows. */
    private Reply receiveEach(int limit, Consumer<Reply> decoder) {
        Reply reply = channel.receive();
        for (int seen = 0; reply.is(Reply.DATA); seen++) {
            if (seen == limit) {
                throw SupervisorException.garbled("more entries than were asked for");
            }
            decoder.accept(reply);
            if (!reply.hasMore()) {
                reply = channel.receive();
            }
        }
        return reply.expect(Reply.OK);
    }

    @Override
    public Found read(WorkspacePath file, long offset, long limit, Consumer<ByteBuffer> sink) {
        return channel.exchange(patience.plusSeconds(limit / SLOWEST_BYTES_PER_SECOND), () -> {
            channel.send(FileRequest.READ
                    .start()
                    .string(file.value())
                    .number(offset, 8)
                    .number(limit, 8));
            long received = 0;
            Reply reply = channel.receive();
            for (; reply.is(Reply.DATA); reply = channel.receive()) {
                ByteBuffer bytes = reply.bytes(limit - received);
                received += bytes.remaining();
                sink.accept(bytes);
            }
            Found found = reply.expect(Reply.OK).end(new Found(reply.choice(Kind.values()), reply.size()));
            if (found.kind() == Kind.FILE && received != Math.min(limit, Math.max(0, found.size() - offset))) {
                throw SupervisorException.garbled("a size that does not match the bytes");
            }
            return found;
        });
    }

    @Override
    public LinePlace findLine(WorkspacePath file, long lines) {
        return channel.ask(
                patience,
                FileRequest.FIND_LINE.start().string(file.value()).number(lines, 8),
                reply -> new LinePlace(reply.choice(Search.values()), reply.size(), reply.number(8, lines)));
    }

    @Override
    public void fetch(List<WorkspacePath> files, long mostBytes, Receiver receiver) {
        long[] room = {mostBytes};
        for (List<WorkspacePath> some : inFrames(files)) {
            Deque<WorkspacePath> awaited = new ArrayDeque<>(some);
            stream(
                    FileRequest.FETCH.start().number(room[0], 8).paths(some),
                    reply -> {
                        do {
                            if (awaited.isEmpty()) {
                                throw SupervisorException.garbled("more files than were asked for");
                            }
                            ByteBuffer piece = reply.piece(room[0]);
                            room[0] -= piece.remaining();
                            if (piece.hasRemaining()) {
                                receiver.bytes(awaited.getFirst(), piece);
                            } else {
                                receiver.end(awaited.removeFirst(), reply.flag());
                            }
                        } while (reply.hasMore());
                    },
                    reply -> {
                        if (!awaited.isEmpty()) {
                            throw SupervisorException.garbled("fewer files than were asked for");
                        }
                        return true;
                    });
        }
    }

    /** A reply of any length, so each frame has its own deadline. The caller bounds how much it takes. */
    private <T> T stream(Request request, Consumer<Reply> onData, Function<Reply, T> decoder) {
        tell(request);
        while (true) {
            Reply reply = channel.exchange(patience, channel::receive);
            try {
                if (!reply.is(Reply.DATA)) {
                    return reply.expect(Reply.OK).end(decoder.apply(reply));
                }
                onData.accept(reply);
            } catch (SupervisorException e) {
                channel.close();
                throw e;
            } catch (SandboxException e) {
                stopStream();
                throw e;
            }
        }
    }

    /** Reads what was sent before the supervisor heard, which keeps the stream in step and the session alive. */
    private void stopStream() {
        channel.exchange(patience, () -> {
            channel.send(FileRequest.STOP.start());
            Reply reply = channel.receive();
            while (reply.is(Reply.DATA)) {
                reply = channel.receive();
            }
            return reply.expect(Reply.OK);
        });
    }

    @Override
    public void stage(List<Upload> files) {
        staged += files.size();
        files.forEach(batch::add);
        batch.flush();
    }

    @Override
    public Outcome commit(boolean keep) {
        Duration limit = patience.plusSeconds(staged / SLOWEST_ENTRIES_PER_SECOND);
        staged = 0;
        batch = new BatchWriter(this::tell);
        return channel.ask(
                limit, FileRequest.COMMIT.start().number(keep ? 1 : 0, 1), reply -> reply.choice(Outcome.values()));
    }

    @Override
    public List<Kind> delete(List<WorkspacePath> paths) {
        List<Kind> found = new ArrayList<>();
        for (List<WorkspacePath> some : inFrames(paths)) {
            found.addAll(channel.ask(
                    patience,
                    FileRequest.DELETE.start().paths(some),
                    reply -> some.stream()
                            .map(path -> reply.choice(Kind.values()))
                            .toList()));
        }
        return found;
    }

    @Override
    public void removeEmptyFolders(List<WorkspacePath> paths) {
        inFrames(paths)
                .forEach(some ->
                        channel.ask(patience, FileRequest.REMOVE_FOLDERS.start().paths(some), reply -> true));
    }

    @Override
    public Census scan() {
        return channel.ask(patience, FileRequest.SCAN.start(), reply -> new Census(reply.count(), reply.count()));
    }

    @Override
    public int mostEntries() {
        return channel.ask(patience, FileRequest.USAGE.start(), Reply::count);
    }

    @Override
    public void mark() {
        tell(FileRequest.MARK.start());
    }

    @Override
    public List<String> changes(int limit, List<String> folded) {
        return channel.exchange(patience, () -> {
            channel.send(FileRequest.CHANGES.start().number(limit, 4).strings(folded));
            List<String> paths = new ArrayList<>();
            return receiveEach(limit, reply -> paths.add(reply.string(MAX_LISTED_PATH)))
                    .end(paths);
        });
    }

    @Override
    public boolean pack(Consumer<ByteBuffer> sink) {
        return stream(FileRequest.PACK.start(), reply -> sink.accept(reply.bytes(Sizes.MIB)), Reply::flag);
    }

    @Override
    public boolean packNew(Collection<Long> knownDigests, boolean pausePrograms, Consumer<ByteBuffer> sink) {
        ByteBuffer rising = ByteBuffer.allocate(knownDigests.size() * Long.BYTES);
        // With the sign turned over, they sort as unsigned numbers.
        knownDigests.stream()
                .mapToLong(digest -> digest ^ Long.MIN_VALUE)
                .sorted()
                .forEach(digest -> rising.putLong(digest ^ Long.MIN_VALUE));
        channel.tellInChunks(patience, FileRequest.KNOWN::start, rising.flip());
        return stream(
                (pausePrograms ? FileRequest.PACK_NEW : FileRequest.PACK_AHEAD).start(),
                reply -> sink.accept(reply.hasMore() ? reply.bytes(Sizes.MIB) : ByteBuffer.allocate(0)),
                Reply::flag);
    }

    @Override
    public void unpack(ByteBuffer part) {
        tell(FileRequest.UNPACK.start().bytes(part, part.remaining()));
    }

    @Override
    public Outcome finishUnpacking() {
        return channel.ask(patience, FileRequest.UNPACK_END.start(), reply -> reply.choice(Outcome.values()));
    }

    private void tell(Request request) {
        channel.tell(patience, request);
    }
}
