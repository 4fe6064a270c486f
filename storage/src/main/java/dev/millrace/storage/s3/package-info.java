/**
 * Amazon S3, and servers that speak its protocol. A file is a multipart upload until it is completed, so nothing is renamed or
 * copied. The AWS SDK is loaded only when a store is opened.
 */
@NullMarked
package dev.millrace.storage.s3;

import org.jspecify.annotations.NullMarked;
