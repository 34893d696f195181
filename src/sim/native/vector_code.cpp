#include "sim/native/vector_code.h"

#include <algorithm>
#include <span>

#include "sim/native/vector_emitter.h"

namespace wg::sim::native {
namespace {

template <bool in_register>
void emit_signs(Assembler& x, const Operands& o) {
  const Xbyak::Address word = x.dword[x.scratch + o.immediate];
  const Xbyak::Operand& all = in_register ? static_cast<const Xbyak::Operand&>(x.ecx) : word;
  if (o.chunk == 0 && in_register) return x.vmovmskps(x.ecx, o.first);
  x.vmovmskps(x.eax, o.first);
  if (o.chunk == 0) return x.mov(all, x.eax);
  x.shl(x.eax, static_cast<int>(o.chunk * chunk_lanes));
  x.or_(all, x.eax);
}

// The immediate is which piece of that size.
template <uint32_t bytes>
void emit_piece(Assembler& x, const Operands& o) {
  const Xbyak::Address& to = o.last.getAddress();
  const Xbyak::Xmm half(o.first.getIdx());
  if (bytes == vector_bytes) return x.vmovups(to, o.first);
  if (bytes == 16) return o.immediate == 0 ? x.vmovups(to, half) : x.vextracti128(to, o.first, 1);
  if (bytes == 8) return o.immediate == 0 ? x.vmovq(to, half) : x.vmovhps(to, half);
  if (bytes == 4) return o.immediate == 0 ? x.vmovss(to, half) : x.vextractps(to, half, o.immediate);
  bytes == 2 ? x.vpextrw(to, half, o.immediate) : x.vpextrb(to, half, o.immediate);
}

}  // namespace

NodeId VectorCode::add(const Node& node) {
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

uint32_t VectorCode::add(const Location& location) {
  locations_.push_back(location);
  return locations_.size() - 1;
}

NodeId VectorCode::leaf(const Location& location, Emit load) {
  if (location.region != constant_region) leaves_[location.region].push_back(nodes_.size());
  return add(Node{.emit = load, .location = add(location)});
}

void VectorCode::overwrite(Region region) {
  std::vector<NodeId>& leaves = leaves_[region];
  for (const NodeId leaf : leaves) expiries_.push_back({static_cast<NodeId>(nodes_.size()), leaf});
  leaves.clear();
}

NodeId VectorCode::compute(Emit emit, std::initializer_list<NodeId> sources, uint32_t immediate) {
  Node node{.emit = emit, .source_count = static_cast<uint8_t>(sources.size()), .immediate = immediate};
  std::ranges::copy(sources, node.sources.begin());
  return add(node);
}

NodeId VectorCode::compute_from_register(Emit emit, NodeId source, uint32_t immediate) {
  return add(
      Node{.emit = emit, .sources = {source}, .source_count = 1, .needs_registers = true, .immediate = immediate});
}

NodeId VectorCode::store(const Location& location, NodeId value, uint32_t bytes, uint32_t first_byte) {
  constexpr std::array by_size{emit_piece<1>, emit_piece<2>,  emit_piece<4>,
                               emit_piece<8>, emit_piece<16>, emit_piece<32>};
  overwrite(location.region);
  const NodeId id = compute_from_register(by_size[std::countr_zero(bytes)], value, first_byte / bytes);
  nodes_[id].has_effect = true;
  nodes_[id].location = add(location);
  return id;
}

void VectorCode::store_signs(const Location& location, NodeId value) {
  nodes_[store(location, value)].emit = [](Assembler& x, const Operands& o) {
    x.vmovmskps(x.eax, o.first);
    x.mov(o.last, x.al);
  };
}

void VectorCode::prefetch(const Location& location) { add(Node{.has_effect = true, .location = add(location)}); }

void VectorCode::keep_signs(NodeId value) {
  signs_.push_back(compute_from_register(emit_signs<false>, value, signs_.size() * sizeof(Mask)));
  nodes_.back().has_effect = true;
}

Xbyak::Reg32 VectorCode::fetch_signs(size_t index) {
  if (index + 1 == signs_.size()) return assembler_.ecx;
  assembler_.mov(assembler_.eax, assembler_.dword[assembler_.scratch + index * sizeof(Mask)]);
  return assembler_.eax;
}

void VectorCode::interrupt(std::function<void()> emit) {
  add(Node{.has_effect = true, .immediate = static_cast<uint32_t>(interruptions_.size())});
  interruptions_.push_back(std::move(emit));
}

Xbyak::Reg64 VectorCode::load_pointer(const Xbyak::Reg64& base, uint32_t offset) {
  const std::optional<std::pair<int, uint32_t>> wanted({base.getIdx(), offset});
  size_t index = std::ranges::find(pointers_, wanted) - pointers_.begin();
  if (index == pointers_.size()) {
    index = pointers_loaded_++ % pointers_.size();
    pointers_[index] = wanted;
    assembler_.mov(assembler_.pointers[index], assembler_.ptr[base + offset]);
  }
  return assembler_.pointers[index];
}

void VectorCode::load_scratch() {
  if (!std::exchange(has_scratch_, true))
    assembler_.mov(assembler_.scratch, assembler_.ptr[assembler_.in_warp(&assembler_.example.scratch)]);
}

uint32_t VectorCode::new_cell() {
  if (spare_cells_.empty()) {
    spare_cells_.push_back(scratch_bytes());
    ++cells_;
  }
  const uint32_t cell = spare_cells_.back();
  spare_cells_.pop_back();
  return cell;
}

void VectorCode::find_readers() {
  const auto for_each_read = [this](const auto& visit) {
    for (NodeId id = nodes_.size(); id-- > 0;) {
      const Node& node = nodes_[id];
      if (!node.has_effect && node.readers == 0) continue;
      for (const NodeId source : std::span(node.sources.data(), node.source_count)) visit(nodes_[source], id);
    }
  };
  for_each_read([](Node& source, NodeId /*reader*/) { ++source.readers; });
  uint32_t end = 0;
  for (Node& node : nodes_) node.first_reader = end += node.readers;
  readers_.resize(end);
  for_each_read([this](Node& source, NodeId reader) { readers_[--source.first_reader] = reader; });
}

// But for leaves, which can be read again.
uint32_t VectorCode::most_live_values() const {
  std::vector<int32_t> changes(nodes_.size());
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    if (node.readers == 0 || (node.source_count == 0 && !locations_[node.location].may_change)) continue;
    ++changes[node.source_count == 0 ? readers_[node.first_reader] : id];
    --changes[readers_[node.first_reader + node.readers - 1]];
  }
  int32_t live = 0, most = 0;
  for (const int32_t change : changes) most = std::max(most, live += change);
  return most;
}

void VectorCode::emit(uint32_t used_chunks, bool may_overlap) {
  constexpr uint32_t registers_for_leaves = 2;
  find_readers();
  if (signs_.size() > 1) load_scratch();
  if (!signs_.empty()) nodes_[signs_.back()].emit = emit_signs<true>;
  const uint32_t together = may_overlap && most_live_values() + registers_for_leaves <= vector_registers / 2 ? 2 : 1,
                 registers = vector_registers / together;
  for (uint32_t first = 0; first < used_chunks; first += together) {
    std::vector<Emitter> emitters;
    emitters.reserve(together);
    for (uint32_t i = 0; i < together; ++i) emitters.emplace_back(*this, first + i, i * registers, registers);
    auto expiry = expiries_.begin();
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      if (!node.has_effect && (node.source_count == 0 || node.readers == 0)) continue;
      for (; expiry != expiries_.end() && expiry->at <= id; ++expiry) {
        for (Emitter& emitter : emitters) emitter.detach(expiry->leaf);
      }
      for (Emitter& emitter : emitters) emitter.emit(id);
    }
  }
}

}  // namespace wg::sim::native
