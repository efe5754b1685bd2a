package io.codesandbox.install;

import io.codesandbox.engine.ImageStore;
import io.codesandbox.model.Additions;
import io.codesandbox.support.Sizes;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Removes images for {@code prune} and {@code uninstall}, with a line for each. */
public final class ImageRemoval {
    private ImageRemoval() {}

    static String describe(ImageStore.Stored image) {
        String folder = image.folder() == null ? "" : ", of " + image.folder().replaceAll("\\p{Cc}", " ");
        return "%s (%s, %s%s)".formatted(image.name(), image.standing().word(), Sizes.onDisk(image.bytes()), folder);
    }

    /** Removes those that nothing needs, or that are made again when they are needed. */
    public static void prune(ImageStore store, Additions listed, PrintStream out) {
        List<ImageStore.Stored> dispensable = store.list(listed).stream()
                .filter(image -> image.standing().isDispensable())
                .toList();
        if (dispensable.isEmpty()) {
            out.println("There is nothing to remove.");
        }
        remove(store, dispensable, out);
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
