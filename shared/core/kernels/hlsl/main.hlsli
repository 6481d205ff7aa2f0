
// Each kernel defines THREADS and `void run(uint group, uint thread)`.
[numthreads(THREADS, 1, 1)]
void main(uint3 group_id : SV_GroupID, uint thread : SV_GroupIndex) {
  uint group = group_id.y * rows[0].y + group_id.x;
  if (group >= rows[0].x) {
    return;
  }
#if BATCHED
  uint low = 0;
  uint high = rows[0].z;
  while (high - low > 1) {
    uint middle = (low + high) / 2;
    if (int(rows[1 + middle * rows[0].w].x) <= int(group)) {
      low = middle;
    } else {
      high = middle;
    }
  }
  record_row = 1 + low * rows[0].w;
#endif
  run(group - parameter(0), thread);
}
