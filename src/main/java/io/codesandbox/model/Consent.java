package io.codesandbox.model;

import java.util.Optional;

/**
 * Where a call stands with the user.
 *
 * @param subject that of the question which was answered
 */
public record Consent(State state, Optional<String> subject) {
    public static final Consent CANNOT_ASK = new Consent(State.CANNOT_ASK, Optional.empty());
    public static final Consent UNASKED = new Consent(State.UNASKED, Optional.empty());

    /** A question that was dismissed or not answered in time is a {@code NO}. */
    public enum State {
        CANNOT_ASK,
        UNASKED,
        YES,
        NO
    }

    /**
     * A yes-or-no question.
     *
     * @param label of the box that the user ticks
     * @param subject comes back with the answer, and ties it to what was asked about
     */
    public record Question(String text, String label, String subject) {}
}
