/** Settings and component types: declared once, then used to check, build and document. */
@NullMarked
package dev.millrace.api.config;

import org.jspecify.annotations.NullMarked;
