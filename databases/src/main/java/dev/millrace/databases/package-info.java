/** The PostgreSQL and MySQL inputs and outputs. */
@NullMarked
package dev.millrace.databases;

import org.jspecify.annotations.NullMarked;
