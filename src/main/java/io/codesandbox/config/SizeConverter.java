package io.codesandbox.config;

import io.codesandbox.support.Sizes;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.convert.converter.Converter;
import org.springframework.util.unit.DataSize;

/** Reads a size as Spring, Docker or Kubernetes writes it: 512MB, 512m, 2Gi, 1.5 GiB. All are in powers of 1024. */
final class SizeConverter implements Converter<String, DataSize> {
    private static final Pattern SIZE = Pattern.compile("(?i)([+-]?\\d{1,19}(?:\\.\\d{1,9})?)(?:([kmgt])i?)?b?");

    /** Kernels keep limits in whole pages, which are at most this large. */
    private static final int PAGE = 64 * Sizes.KIB;

    @Override
    public DataSize convert(String text) {
        Matcher size = SIZE.matcher(text.replaceAll("[\\h\\v]", ""));
        if (!size.matches() || (size.group(2) == null && size.group(1).contains("."))) {
            throw new IllegalArgumentException("not a size");
        }
        int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        long bytes = new BigDecimal(size.group(1))
                .multiply(BigDecimal.valueOf(Sizes.KIB).pow(power))
                .toBigInteger()
                .longValueExact();
        return DataSize.ofBytes(power > 1 ? bytes / PAGE * PAGE : bytes);
    }
}
