package io.codesandbox.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One way to have the server run a program. */
record Way(Form form, Setup setup) {
    enum Form {
        FILE,
        COMMAND,
        CELL,
        ONE_SHOT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** The settings of one server. */
    enum Setup {
        COLD(false, false),
        COLD_LENIENT(false, true),
        SPARE(true, false),
        SPARE_LENIENT(true, true);

        final boolean spare;
        final boolean lenient;

        Setup(boolean spare, boolean lenient) {
            this.spare = spare;
            this.lenient = lenient;
        }

        /** One server is as locked down as with no profile. */
        boolean hasCommands() {
            return this != SPARE;
        }
    }

    private static final List<Way> ALL = Stream.of(Form.values())
            .flatMap(form -> Stream.of(Setup.values()).map(setup -> new Way(form, setup)))
            .filter(way -> way.form != Form.COMMAND || way.setup.hasCommands())
            .toList();

    static List<Way> allFor(Program program) {
        return ALL.stream().filter(way -> program.canRunAs(way.form)).toList();
    }

    /**
     * Every way that can share a container, and so many of those that use up one. The program's name picks these, so
     * that a new program does not change how the others are run.
     */
    static List<Way> sampleFor(Program program, int containers) {
        List<Way> possible = allFor(program);
        List<Way> costly = possible.stream().filter(Way::usesUpContainer).toList();
        List<Way> chosen = new ArrayList<>(possible.stream()
                .filter(way -> !way.usesUpContainer() && !way.setup.spare)
                .toList());
        int count = Math.min(containers, costly.size());
        IntStream.range(0, count)
                .map(i -> Math.floorMod(program.name().hashCode() + i * costly.size() / count, costly.size()))
                .forEach(index -> chosen.add(costly.get(index)));
        return chosen;
    }

    private boolean usesUpContainer() {
        return form == Form.ONE_SHOT || (form == Form.CELL && setup.spare);
    }

    boolean showsLastValue() {
        return form == Form.CELL || (form == Form.ONE_SHOT && setup.lenient);
    }

    @Override
    public String toString() {
        return "as a %s, %s, %s lenient"
                .formatted(form, setup.spare ? "from a spare" : "cold", setup.lenient ? "with" : "without");
    }
}
