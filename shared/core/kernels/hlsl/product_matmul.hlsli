// Batches of plain matrices, for product.hlsl.
struct Task {
  uint terms;
  uint batch;
};

Task task_of(uint product) {
  Task task = {K, product};
  return task;
}

bool locate_a(Task task, uint m, uint k, out uint i) {
  i = task.batch * M * K + (A_ALONG_K ? m * K + k : k * M + m);
  return true;
}

uint locate_b(Task task, uint n, uint k) {
  return task.batch * N * K + (B_ALONG_K ? n * K + k : k * N + n);
}

bool locate_row(Task task, uint m, out uint i) {
  i = (task.batch * M + m) * N;
  return true;
}

