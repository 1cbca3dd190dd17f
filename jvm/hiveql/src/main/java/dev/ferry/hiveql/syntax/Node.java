package dev.ferry.hiveql.syntax;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.antlr.runtime.CommonToken;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;

/**
 * A part of Hive's syntax tree. Kinds are the grammar's names, since their numbers vary by line.
 */
public record Node(ASTNode ast) {
  /** Parses one statement, which has no semicolon at its end. */
  public static Node parse(String statement, HiveConf conf) {
    return Parser.parse(statement, conf);
  }

  /** A node that no statement has. Its children then name it as their parent. */
  public static Node of(String kind, String text, List<Node> children) {
    int type = Tokens.number(kind);
    return adopt(new ASTNode(new CommonToken(type, text)), children);
  }

  /** A copy with other children, which then name it as their parent. */
  public Node with(List<Node> children) {
    return adopt(new ASTNode(ast.getToken()), children);
  }

  public Node copy() {
    return with(children().stream().map(Node::copy).toList());
  }

  private static Node adopt(ASTNode parent, List<Node> children) {
    children.forEach(child -> parent.addChild(child.ast));
    return new Node(parent);
  }

  /** Such as TOK_QUERY, KW_IN or Identifier. */
  public String kind() {
    return Tokens.name(ast.getType());
  }

  public boolean is(String... kinds) {
    return Arrays.asList(kinds).contains(kind());
  }

  public boolean isCall() {
    return is("TOK_FUNCTION", "TOK_FUNCTIONDI", "TOK_FUNCTIONSTAR");
  }

  public String text() {
    return ast.getText();
  }

  /** An identifier, unquoted and in lower case. */
  public String name() {
    return BaseSemanticAnalyzer.unescapeIdentifier(text()).toLowerCase(Locale.ROOT);
  }

  /** The value of a string literal. */
  public String string() {
    return BaseSemanticAnalyzer.unescapeSQLString(text());
  }

  public int size() {
    return ast.getChildCount();
  }

  public Node child(int index) {
    return new Node((ASTNode) ast.getChild(index));
  }

  public Node last() {
    return child(size() - 1);
  }

  public List<Node> children() {
    return IntStream.range(0, size()).mapToObj(this::child).toList();
  }

  /** The first child of one of these kinds, or null. */
  public Node find(String... kinds) {
    return children().stream().filter(child -> child.is(kinds)).findFirst().orElse(null);
  }

  /** Whether it, or any node beneath it, passes the test. */
  public boolean contains(Predicate<Node> test) {
    return test.test(this) || children().stream().anyMatch(child -> child.contains(test));
  }

  /** Counted from 1 within the statement, or 0 if the parser made all of it up. */
  public int line() {
    int line = ast.getToken() == null ? 0 : ast.getToken().getLine();
    for (int i = 0; line <= 0 && i < size(); i++) {
      line = child(i).line();
    }
    return Math.max(line, 0);
  }

  @Override
  public String toString() {
    return ast.toStringTree();
  }
}
