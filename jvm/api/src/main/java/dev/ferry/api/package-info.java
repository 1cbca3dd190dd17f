/**
 * What a function's author may compile against. A plain function needs none of it: any public class
 * with a public {@code evaluate} method will do.
 */
package dev.ferry.api;
