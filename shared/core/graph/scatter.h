// Updates of rows by index. The shape of the updates is that of the indices followed by that of a
// row. An index out of range is skipped. In a variable, the other rows are not touched.
#pragma once

#include "graph/value.h"

namespace tfdml {

// `base` with updates[i...] folded into row indices[i...].
Value scatter(const Value& base, const Value& indices, const Value& updates, Reducer reducer);
// Likewise, but overwrites rows. The last of equal indices wins.
Value scatter_assign(const Value& base, const Value& indices, const Value& updates);
// Likewise, but divides rows. Integer quotients truncate.
Value scatter_divide(const Value& base, const Value& indices, const Value& divisors);

// The rows that some indices name, for updates that read a row and write it back. All tensors that
// it takes and gives are [indices, width], apart from the bases.
class NamedRows {
 public:
  NamedRows(const Value& indices, int64_t row_count);

  Value read(const Value& base) const;
  // At the last of each set of equal indices, the reduction of their updates.
  Value merge(const Value& updates, Reducer reducer) const;
  // `base` with the row at the last of each set of equal indices.
  Value write(const Value& base, const Value& rows) const;

 private:
  Value positions_;
  Value last_equal_;  // For each index, where the last one that equals it stands.
};

}  // namespace tfdml
