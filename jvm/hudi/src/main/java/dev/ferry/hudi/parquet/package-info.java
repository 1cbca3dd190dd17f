/**
 * Base files, through Parquet's library. Where a table has no nested column, values go between it
 * and the files without becoming Avro's objects, which takes about half the time.
 */
package dev.ferry.hudi.parquet;
