package io.codesandbox.sandbox.sync;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.eclipse.jgit.diff.DiffAlgorithm;
import org.eclipse.jgit.diff.Edit;
import org.eclipse.jgit.diff.EditList;
import org.eclipse.jgit.diff.MyersDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.Sequence;
import org.eclipse.jgit.diff.SequenceComparator;

/**
 * Compares texts at a cost that grows with their length. JGit's algorithms take quadratic time when every second line of a
 * table has changed. So lines that each text has once are matched first, and JGit gets the gaps between them, each with a
 * budget. A gap that would take longer counts as replaced whole, which is coarse but true.
 */
public final class LineDiff extends DiffAlgorithm {
    private static final int MAX_LINES = 1_000_000;
    private static final int COMPARISONS_PER_LINE = 400;

    /** Some of a text's lines, as numbers that are equal where the lines are. */
    private static final class Lines extends Sequence {
        private final int[] numbers;

        Lines(int[] all, int from, int to) {
            this.numbers = Arrays.copyOfRange(all, from, to);
        }

        @Override
        public int size() {
            return numbers.length;
        }
    }

    private static final class OverBudget extends RuntimeException {
        OverBudget() {
            super(null, null, false, false);
        }
    }

    private static final class CountingComparator extends SequenceComparator<Lines> {
        private long left;

        CountingComparator(long budget) {
            this.left = budget;
        }

        @Override
        public boolean equals(Lines a, int inA, Lines b, int inB) {
            if (--left < 0) {
                throw new OverBudget();
            }
            return a.numbers[inA] == b.numbers[inB];
        }

        /** With one hash for all, JGit leaves every comparison to {@link #equals}. */
        @Override
        public int hash(Lines lines, int index) {
            return 0;
        }
    }

    /** Both must be a {@link RawText}. */
    @Override
    public <S extends Sequence> EditList diff(SequenceComparator<? super S> comparator, S a, S b) {
        Edit middle = comparator.reduceCommonStartEnd(a, b, new Edit(0, a.size(), 0, b.size()));
        if (middle.getType() != Edit.Type.REPLACE || middle.getLengthA() + middle.getLengthB() > MAX_LINES) {
            return middle.isEmpty() ? new EditList() : EditList.singleton(middle);
        }
        Map<ByteBuffer, Integer> known = new HashMap<>();
        int[] old = numbered((RawText) a, middle.getBeginA(), middle.getEndA(), known);
        int[] fresh = numbered((RawText) b, middle.getBeginB(), middle.getEndB(), known);
        EditList edits = new EditList();
        int fromOld = 0;
        int fromFresh = 0;
        for (int[] anchor : anchors(old, fresh, 2 * known.size())) {
            for (Edit edit : compareGap(new Lines(old, fromOld, anchor[0]), new Lines(fresh, fromFresh, anchor[1]))) {
                int shiftA = middle.getBeginA() + fromOld;
                int shiftB = middle.getBeginB() + fromFresh;
                edits.add(new Edit(
                        edit.getBeginA() + shiftA,
                        edit.getEndA() + shiftA,
                        edit.getBeginB() + shiftB,
                        edit.getEndB() + shiftB));
            }
            fromOld = anchor[0] + 1;
            fromFresh = anchor[1] + 1;
        }
        return edits;
    }

    @Override
    public <S extends Sequence> EditList diffNonCommon(SequenceComparator<? super S> comparator, S a, S b) {
        return diff(comparator, a, b);
    }

    /** A last line without a line end gets an odd number. */
    private static int[] numbered(RawText text, int from, int to, Map<ByteBuffer, Integer> known) {
        return IntStream.range(from, to)
                .map(line -> 2 * known.computeIfAbsent(text.getRawString(line), unused -> known.size())
                        + (line == text.size() - 1 && text.isMissingNewlineAtEnd() ? 1 : 0))
                .toArray();
    }

    /** The longest run of lines that each text has once, in the same order, as pairs of places. The texts' ends close it. */
    private static Deque<int[]> anchors(int[] old, int[] fresh, int numbers) {
        int[] inOld = onlyPlaces(old, numbers);
        int[] inFresh = onlyPlaces(fresh, numbers);
        int[] before = new int[old.length];
        // For each length of run, the place in the old text where the one that ends earliest in the new text does.
        List<Integer> ends = new ArrayList<>();
        Comparator<Integer> byPlaceInFresh = Comparator.comparingInt(place -> inFresh[old[place]]);
        for (int place = 0; place < old.length; place++) {
            if (inOld[old[place]] == place && inFresh[old[place]] >= 0) {
                int length = -Collections.binarySearch(ends, place, byPlaceInFresh) - 1;
                before[place] = length == 0 ? -1 : ends.get(length - 1);
                if (length == ends.size()) {
                    ends.add(place);
                } else {
                    ends.set(length, place);
                }
            }
        }
        Deque<int[]> anchors = new ArrayDeque<>();
        anchors.push(new int[] {old.length, fresh.length});
        for (int place = ends.isEmpty() ? -1 : ends.get(ends.size() - 1); place >= 0; place = before[place]) {
            anchors.push(new int[] {place, inFresh[old[place]]});
        }
        return anchors;
    }

    /** For each number, its place if the text has it once, and otherwise less than 0. */
    private static int[] onlyPlaces(int[] text, int numbers) {
        int[] places = new int[numbers];
        Arrays.fill(places, -1);
        for (int place = 0; place < text.length; place++) {
            places[text[place]] = places[text[place]] == -1 ? place : -2;
        }
        return places;
    }

    private static EditList compareGap(Lines old, Lines fresh) {
        try {
            return MyersDiff.INSTANCE.diff(
                    new CountingComparator((long) COMPARISONS_PER_LINE * (old.size() + fresh.size())), old, fresh);
        } catch (OverBudget e) {
            return EditList.singleton(new Edit(0, old.size(), 0, fresh.size()));
        }
    }
}
