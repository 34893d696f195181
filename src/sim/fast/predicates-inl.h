// Comparisons and selection.

namespace wg::sim::HWY_NAMESPACE {

// Every relation is one of these or its opposite, with the operands in one order or the other. Integers need two.
enum class Test : uint8_t { equal, less, at_most };

template <class V, Test test, bool swaps, bool inverts, V (*prepare)(V)>
HWY_FLATTEN const Op* compare(const Op* op, Warp& warp) {
  const std::byte *first = warp.registers + op->slot[swaps ? 2 : 1], *second = warp.registers + op->slot[swaps ? 1 : 2];
  Mask holds = 0;
  WG_FOR_EACH_VECTOR(i, V) {
    const V a = prepare(vector_at<V>(first, i)), b = prepare(vector_at<V>(second, i));
    if constexpr (test == Test::equal) holds |= lanes_at<V>(a == b, i);
    if constexpr (test == Test::less) holds |= lanes_at<V>(a < b, i);
    if constexpr (test == Test::at_most) holds |= lanes_at<V>(a <= b, i);
  }
  warp.set_predicate(op->slot[0], inverts ? ~holds : holds);
  return run_next(op, warp);
}

template <class V, V (*prepare)(V) = Common<V>::copy>
struct Relations {
  static constexpr Handler eq = compare<V, Test::equal, false, false, prepare>;
  static constexpr Handler neu = compare<V, Test::equal, false, true, prepare>;
  static constexpr Handler lt = compare<V, Test::less, false, false, prepare>;
  static constexpr Handler gt = compare<V, Test::less, true, false, prepare>;
  static constexpr Handler geu = compare<V, Test::less, false, true, prepare>;
  static constexpr Handler leu = compare<V, Test::less, true, true, prepare>;
};

template <class V, V (*prepare)(V) = Common<V>::copy>
struct RealRelations : Relations<V, prepare> {
  static constexpr Handler le = compare<V, Test::at_most, false, false, prepare>;
  static constexpr Handler ge = compare<V, Test::at_most, true, false, prepare>;
  static constexpr Handler gtu = compare<V, Test::at_most, false, true, prepare>;
  static constexpr Handler ltu = compare<V, Test::at_most, true, true, prepare>;
};

template <class V>
const Op* select(const Op* op, Warp& warp) {
  const Mask condition = warp.predicate(op->slot[3]);
  Row<V> results;
  WG_FOR_EACH_VECTOR(i, V) {
    results[i] = hn::IfThenElse(mask_at<V>(condition, i), vector_at<V>(warp.registers + op->slot[1], i),
                                vector_at<V>(warp.registers + op->slot[2], i));
  }
  write_row<V>(op, warp, op->slot[0], results);
  return run_next(op, warp);
}

// Sixteen bits compare as the upper half of a word does.
template <class V>
V raise_half(V a) {
  return hn::ShiftLeft<16>(a);
}

inline F32 flush_operand(F32 a) { return flush(a); }

using OfU16 = Relations<U32, raise_half<U32>>;
using OfS16 = Relations<S32, raise_half<S32>>;
using OfFlushed = RealRelations<F32, flush_operand>;

// clang-format off
constexpr FastPath predicate_paths[] = {
    {"selp.b32", select<U32>}, {"selp.b64", select<U64>},

    {"setp.eq.s16 setp.eq.u16", OfU16::eq}, {"setp.ne.s16 setp.ne.u16", OfU16::neu},
    {"setp.lt.s16", OfS16::lt}, {"setp.le.s16", OfS16::leu}, {"setp.gt.s16", OfS16::gt}, {"setp.ge.s16", OfS16::geu},
    {"setp.lt.u16", OfU16::lt}, {"setp.le.u16", OfU16::leu}, {"setp.gt.u16", OfU16::gt}, {"setp.ge.u16", OfU16::geu},

    {"setp.eq.s32 setp.eq.u32", Relations<S32>::eq}, {"setp.ne.s32 setp.ne.u32", Relations<S32>::neu},
    {"setp.lt.s32", Relations<S32>::lt}, {"setp.le.s32", Relations<S32>::leu},
    {"setp.gt.s32", Relations<S32>::gt}, {"setp.ge.s32", Relations<S32>::geu},
    {"setp.lt.u32", Relations<U32>::lt}, {"setp.le.u32", Relations<U32>::leu},
    {"setp.gt.u32", Relations<U32>::gt}, {"setp.ge.u32", Relations<U32>::geu},

    {"setp.eq.s64 setp.eq.u64", Relations<S64>::eq}, {"setp.ne.s64 setp.ne.u64", Relations<S64>::neu},
    {"setp.lt.s64", Relations<S64>::lt}, {"setp.le.s64", Relations<S64>::leu},
    {"setp.gt.s64", Relations<S64>::gt}, {"setp.ge.s64", Relations<S64>::geu},
    {"setp.lt.u64", Relations<U64>::lt}, {"setp.le.u64", Relations<U64>::leu},
    {"setp.gt.u64", Relations<U64>::gt}, {"setp.ge.u64", Relations<U64>::geu},

    {"setp.eq.f32", Relations<F32>::eq}, {"setp.neu.f32", Relations<F32>::neu},
    {"setp.lt.f32", Relations<F32>::lt}, {"setp.geu.f32", Relations<F32>::geu},
    {"setp.gt.f32", Relations<F32>::gt}, {"setp.leu.f32", Relations<F32>::leu},
    {"setp.le.f32", RealRelations<F32>::le}, {"setp.gtu.f32", RealRelations<F32>::gtu},
    {"setp.ge.f32", RealRelations<F32>::ge}, {"setp.ltu.f32", RealRelations<F32>::ltu},

    {"setp.eq.ftz.f32", OfFlushed::eq}, {"setp.neu.ftz.f32", OfFlushed::neu},
    {"setp.lt.ftz.f32", OfFlushed::lt}, {"setp.geu.ftz.f32", OfFlushed::geu},
    {"setp.gt.ftz.f32", OfFlushed::gt}, {"setp.leu.ftz.f32", OfFlushed::leu},
    {"setp.le.ftz.f32", OfFlushed::le}, {"setp.gtu.ftz.f32", OfFlushed::gtu},
    {"setp.ge.ftz.f32", OfFlushed::ge}, {"setp.ltu.ftz.f32", OfFlushed::ltu},

    {"setp.eq.f64", Relations<F64>::eq}, {"setp.neu.f64", Relations<F64>::neu},
    {"setp.lt.f64", Relations<F64>::lt}, {"setp.geu.f64", Relations<F64>::geu},
    {"setp.gt.f64", Relations<F64>::gt}, {"setp.leu.f64", Relations<F64>::leu},
    {"setp.le.f64", RealRelations<F64>::le}, {"setp.gtu.f64", RealRelations<F64>::gtu},
    {"setp.ge.f64", RealRelations<F64>::ge}, {"setp.ltu.f64", RealRelations<F64>::ltu},
};
// clang-format on

}  // namespace wg::sim::HWY_NAMESPACE
