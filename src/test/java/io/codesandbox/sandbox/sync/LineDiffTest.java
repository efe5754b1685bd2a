package io.codesandbox.sandbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.eclipse.jgit.diff.Edit;
import org.eclipse.jgit.diff.EditList;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import org.junit.jupiter.api.Test;

class LineDiffTest {
    private static EditList diff(List<String> old, List<String> fresh) {
        return new LineDiff()
                .diff(
                        RawTextComparator.DEFAULT,
                        new RawText(String.join("", old).getBytes(UTF_8)),
                        new RawText(String.join("", fresh).getBytes(UTF_8)));
    }

    private static List<String> lines(int count, IntFunction<Object> line) {
        return IntStream.range(0, count)
                .mapToObj(number -> line.apply(number) + "\n")
                .toList();
    }

    @Test
    void theEditsTurnTheOldTextIntoTheNew() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            int kinds = 1 + random.nextInt(30);
            List<String> old = lines(random.nextInt(round < 5 ? 5000 : 20), unused -> random.nextInt(kinds));
            List<String> fresh = lines(random.nextInt(round < 5 ? 5000 : 20), unused -> random.nextInt(kinds));
            List<String> edited = new ArrayList<>();
            int next = 0;
            for (Edit edit : diff(old, fresh)) {
                edited.addAll(old.subList(next, edit.getBeginA()));
                assertThat(edited).hasSize(edit.getBeginB());
                edited.addAll(fresh.subList(edit.getBeginB(), edit.getEndB()));
                next = edit.getEndA();
            }
            edited.addAll(old.subList(next, old.size()));
            assertThat(edited).isEqualTo(fresh);
        }
    }

    /** At a quadratic cost, this takes half an hour. */
    @Test
    void everySecondLineOfALongTableIsAnEditOfItsOwn() {
        assertThat(diff(lines(200_000, number -> number), lines(200_000, number -> number % 2 == 0 ? number : -number))
                        .size())
                .isEqualTo(100_000);
    }

    @Test
    void twoEditsInARepetitiveTextStayTwo() {
        assertThat(diff(
                        lines(5000, number -> number % 2),
                        lines(5000, number -> number == 10 || number == 4000 ? "x" : number % 2)))
                .containsExactly(new Edit(10, 11, 10, 11), new Edit(4000, 4001, 4000, 4001));
    }
}
