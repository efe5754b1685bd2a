package io.codesandbox.cli;

import io.codesandbox.engine.ImageStore;
import io.codesandbox.support.Sizes;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Removes images for {@code prune} and {@code uninstall}, with a line for each. */
final class ImageRemoval {
    private ImageRemoval() {}

    static String describe(ImageStore.Stored image) {
        return "%s (%s, %s)".formatted(image.name(), image.standing().word(), Sizes.onDisk(image.bytes()));
    }

    /** Returns those that the engine kept. */
    static List<ImageStore.Stored> remove(ImageStore store, List<ImageStore.Stored> images, PrintStream out) {
        List<ImageStore.Stored> left = new ArrayList<>(images);
        // An image can go only after those that are built on it.
        for (int before = Integer.MAX_VALUE; left.size() < before; ) {
            before = left.size();
            for (ImageStore.Stored image : List.copyOf(left)) {
                if (store.remove(image)) {
                    left.remove(image);
                    out.println("Removed " + describe(image));
                }
            }
        }
        left.forEach(image -> out.println("Kept " + describe(image) + ", which a container or another image uses"));
        return left;
    }
}
