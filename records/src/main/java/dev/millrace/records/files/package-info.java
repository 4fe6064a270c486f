/**
 * The way from a stored file to the bytes that a parser reads. {@code Decoders} applies an input's decoders. A decoder that
 * is an {@code Archive} gives several files, each named {@code archive!/member}.
 *
 * <p>An archive is read to its end and every checksum in it is verified, so a damaged one never passes for a shorter one.
 * No member is written to the disk under its own name.
 */
@NullMarked
package dev.millrace.records.files;

import org.jspecify.annotations.NullMarked;
