/**
 * The classes of Millrace's runtime for Embulk's Java plugins that must be in the SPI's own package. The SPI loads some of
 * them by name, and the superclasses of others have no public constructor. The rest is in {@code dev.millrace.plugins.embulk}.
 */
@NullMarked
package org.embulk.spi;

import org.jspecify.annotations.NullMarked;
