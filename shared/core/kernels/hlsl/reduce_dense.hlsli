// The terms of an ordinary reduction.
void line_terms(uint outer, uint position, uint column, out Values values[TERMS]) {
  terms((outer * LENGTH + position) * INNER + column, values);
}

