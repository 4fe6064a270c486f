/**
 * The xlsx parser. Apache POI's streaming reader opens the workbook and its styles, and {@code SheetReader} pulls one row at
 * a time from a sheet's XML. POI's own row handler gives each value only as it would be displayed, which rounds numbers and
 * loses the difference between a date, an error and a text.
 */
@NullMarked
package dev.millrace.records.xlsx;

import org.jspecify.annotations.NullMarked;
