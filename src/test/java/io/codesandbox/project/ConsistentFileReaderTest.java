package io.codesandbox.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.PlainFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsistentFileReaderTest {
    private static final int SIZE = 200_000;

    private Path file;

    @BeforeEach
    void makeFile(@TempDir Path folder) throws IOException {
        file = Files.write(folder.resolve("file"), new byte[SIZE]);
    }

    @Test
    void aFileThatWasJustWrittenIsSentOnce() throws IOException {
        AtomicLong sent = new AtomicLong();
        assertThat(ConsistentFileReader.copy(file, SIZE, bytes -> sent.addAndGet(bytes.remaining()), new CallContext()))
                .isTrue();
        assertThat(sent).hasValue(SIZE);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 131_071, 131_072, 131_073})
    void aFileOfAnySizeIsSentWhole(int size) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        Files.write(file, content);
        ByteBuffer sent = ByteBuffer.allocate(SIZE);
        assertThat(ConsistentFileReader.copy(file, SIZE, sent::put, new CallContext()))
                .isTrue();
        assertThat(sent.flip()).isEqualTo(ByteBuffer.wrap(content));
        HostFile found = new HostFile(file, PlainFiles.attributes(file));
        assertThat(found.read(null, SIZE, new CallContext())
                        .flatMap(HostFile.Content::bytes)
                        .orElseThrow())
                .isEqualTo(content);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 6})
    void aSmallFileThatNoLongerHasItsSizeIsNotReadAtOnce(int earlierSize) throws IOException {
        Files.writeString(file, "12345");
        assertThat(ConsistentFileReader.readAtOnce(file, earlierSize)).isEmpty();
        assertThat(ConsistentFileReader.readAtOnce(file, 5))
                .hasValueSatisfying(bytes -> assertThat(bytes).asString(UTF_8).isEqualTo("12345"));
    }

    @Test
    void aFileThatOnlyGrowsIsSentAsItWas() throws IOException {
        AtomicLong sent = new AtomicLong();
        Consumer<ByteBuffer> growing = bytes -> {
            sent.addAndGet(bytes.remaining());
            write(new byte[] {1}, StandardOpenOption.APPEND);
        };
        assertThat(ConsistentFileReader.copy(file, SIZE, growing, new CallContext()))
                .isTrue();
        assertThat(sent).hasValue(SIZE);
    }

    @ParameterizedTest
    @ValueSource(ints = {SIZE - 1, SIZE + 1})
    void aRewriteToAnotherSizeIsAChange(int size) throws IOException {
        byte[] other = "x".repeat(size).getBytes(UTF_8);
        assertThat(ConsistentFileReader.copy(
                        file, SIZE, bytes -> write(other, StandardOpenOption.TRUNCATE_EXISTING), new CallContext()))
                .isFalse();
    }

    @Test
    void aFileOverTheLimitIsNotRead() throws IOException {
        assertThat(ConsistentFileReader.copy(file, SIZE - 1, bytes -> touch(), new CallContext()))
                .isFalse();
    }

    private void write(byte[] bytes, StandardOpenOption how) {
        try {
            Files.write(file, bytes, how);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aNewTimestampIsAChange() throws IOException {
        assertThat(ConsistentFileReader.copy(file, SIZE, bytes -> touch(), new CallContext()))
                .isFalse();
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "links need a privilege")
    void aLinkOrAFolderInItsPlaceIsAChange() throws IOException {
        Path link = Files.createSymbolicLink(file.resolveSibling("link"), file);
        AtomicLong sent = new AtomicLong();
        for (Path other : List.of(link, file.getParent())) {
            assertThat(ConsistentFileReader.copy(other, SIZE, bytes -> sent.incrementAndGet(), new CallContext()))
                    .isFalse();
        }
        assertThat(sent).hasValue(0);
    }

    private void touch() {
        try {
            Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "a mapped file cannot be deleted")
    void aWriteThatLeavesTheTimestampsAloneIsAChange() throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer map = channel.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            map.put(0, (byte) 1); // only the first write to a page sets the timestamps
            assertThat(ConsistentFileReader.copy(file, SIZE, bytes -> map.put(0, (byte) 2), new CallContext()))
                    .isFalse();
        }
    }
}
