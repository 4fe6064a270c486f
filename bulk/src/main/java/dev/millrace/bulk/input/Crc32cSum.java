package dev.millrace.bulk.input;

import java.util.HexFormat;

/** Works out the CRC-32C of a file from those of its ranges, which different machines have read. */
final class Crc32cSum {
    /** The polynomial of CRC-32C. As in the checksum itself, the highest bit stands for x to the power 0. */
    private static final int POLYNOMIAL = 0x82f63b78;

    private static final int X_TO_THE_8 = 1 << 23;

    private int sum;

    /** Appending a byte multiplies the checksum of all that came before it by x to the power 8. */
    void append(String checksum, long length) {
        for (int power = X_TO_THE_8, bit = 0; length >> bit != 0; power = multiply(power, power), bit++) {
            sum = (length >> bit & 1) == 0 ? sum : multiply(sum, power);
        }
        sum ^= HexFormat.fromHexDigits(checksum);
    }

    String checksum() {
        return HexFormat.of().toHexDigits(sum);
    }

    private static int multiply(int left, int right) {
        int product = 0;
        for (int terms = left, shifted = right; terms != 0; terms <<= 1) {
            product ^= terms < 0 ? shifted : 0;
            shifted = shifted >>> 1 ^ ((shifted & 1) == 0 ? 0 : POLYNOMIAL);
        }
        return product;
    }
}
