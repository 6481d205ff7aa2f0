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
  i = A_ALONG_K ? (task.batch * M + m) * K + k : (task.batch * M * K + m) + k * M;
  return true;
}

uint locate_b(Task task, uint n, uint k) {
  return B_ALONG_K ? (task.batch * N + n) * K + k : (task.batch * N * K + n) + k * N;
}

bool locate_row(Task task, uint m, out uint i) {
  i = (task.batch * M + m) * N;
  return true;
}

