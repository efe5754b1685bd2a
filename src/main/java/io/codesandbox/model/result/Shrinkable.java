package io.codesandbox.model.result;

/** A result that can be cut to fit a reply. */
public interface Shrinkable {
    /** A copy with about that share of its bulk, flagged as truncated. */
    Shrinkable shrink(double share);
}
