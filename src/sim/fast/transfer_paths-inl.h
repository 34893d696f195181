// The forms that have fast paths.

namespace wg::sim::HWY_NAMESPACE {

template <class Move>
void add_transfers(FastPathIndex& index, TransferMode mode) {
  using enum ptx::Space;
  const auto in = [&](ptx::Space space) {
    mode.space = space;
    return transfer_form(Move::loads ? ptx::Opcode::ld : ptx::Opcode::st, mode);
  };
  for (const ptx::Space space : {global, generic, shared})
    index[in(space).with(ptx::Flag::placed)] = transfer_placed<Move>;
  // For a dry run that does not look at shared memory, whose Program has no groups.
  index[in(shared)] = handler_for<move_shared_alone<Move>>;
  index[in(local)] = transfer_local<Move::kind>;
  if constexpr (Move::loads) index[in(param)] = load_parameter<Move>;
}

template <class T, uint32_t count>
void add_transfers_of(FastPathIndex& index) {
  const TransferMode mode{sizeof(T), count, std::is_signed_v<T>};
  add_transfers<Load<T, count>>(index, mode);
  add_transfers<Store<std::make_unsigned_t<T>, count>>(index, mode);
}

inline FastPathIndex index_fast_paths() {
  FastPathIndex index{{{ptx::Opcode::shfl}, shuffle},
                      {{ptx::Opcode::place_pointers}, place_global_group<Pointers>},
                      {{ptx::Opcode::place_indices}, place_global_group<Indices>},
                      {{ptx::Opcode::place_shared}, place_shared_group},
                      {{ptx::Opcode::place_fixed}, place_fixed_group}};
  add_half_paths(index);
  add_transfers_of<uint8_t, 1>(index);
  add_transfers_of<int8_t, 1>(index);
  add_transfers_of<uint8_t, 4>(index);
  add_transfers_of<uint16_t, 1>(index);
  add_transfers_of<int16_t, 1>(index);
  add_transfers_of<uint16_t, 2>(index);
  add_transfers_of<uint32_t, 1>(index);
  add_transfers_of<uint32_t, 2>(index);
  add_transfers_of<uint32_t, 4>(index);
  add_transfers_of<uint64_t, 1>(index);
  add_transfers_of<uint64_t, 2>(index);
  return index;
}

}  // namespace wg::sim::HWY_NAMESPACE
