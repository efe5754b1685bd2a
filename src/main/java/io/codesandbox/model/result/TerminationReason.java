package io.codesandbox.model.result;

/** Why a program was stopped. */
public enum TerminationReason {
    TIMEOUT,
    OUTPUT_LIMIT_EXCEEDED,
    OUT_OF_MEMORY,
    SESSION_EXPIRED
}
