#include "ptx/decode.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "ptx/arithmetic.h"
#include "ptx/builder.h"
#include "ptx/errors.h"
#include "ptx/flow.h"

namespace logaddexp::ptx {
namespace {

using Name = std::string_view;

constexpr Type kWord{'u', 64};
constexpr Name kEnd = "the end";  // a label that no PTX can have

uint32_t round_up(uint32_t size, uint32_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

std::optional<Operand> special_named(Name name) {
  constexpr Name kNames[kSpecials] = {
      "%tid.x",   "%tid.y",   "%tid.z",    "%ntid.x",   "%ntid.y",   "%ntid.z", "%ctaid.x",
      "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "%lanemask_lt"};
  for (uint32_t i = 0; i < kSpecials; ++i) {
    if (name == kNames[i]) return Operand{Bank::specials, i};
  }
  return std::nullopt;
}

class Decoder {
 public:
  Decoder(Tokens tokens, Module& module, Function& function)
      : tokens_(tokens), module_(module), function_(function), builder_(function), scopes_(1) {}

  void decode() {
    read_header();
    frame_in_use_ = function_.frame_bytes;
    read_block();
    labels_[kEnd] = function_.code.size();
    builder_.start_statement(nullptr, false);
    builder_.add(Action::leave).cost = {kControl, 1};
    function_.frame_bytes = round_up(function_.frame_bytes, 16);
    for (const std::vector<Name>& list : targets_) {
      std::vector<uint32_t>& resolved = function_.targets.emplace_back();
      for (const Name label : list) {
        if (!labels_.contains(label)) throw Unknown("unknown label " + std::string(label));
        resolved.push_back(labels_[label]);
      }
    }
  }

 private:
  // Declarations.

  void read_header() {
    const bool is_kernel = tokens_.next() == ".entry";
    function_.results = read_parameters(Space::local, function_.frame_bytes);
    function_.name = tokens_.next();
    uint32_t parameter_bytes = 0;
    function_.parameters = is_kernel ? read_parameters(Space::param, parameter_bytes)
                                     : read_parameters(Space::local, function_.frame_bytes);
    while (!tokens_.accept("{")) {
      if (tokens_.next() != ".maxntid") continue;
      function_.most_threads = tokens_.number();
      while (tokens_.accept(",")) function_.most_threads *= tokens_.number();
    }
  }

  std::vector<FrameVariable> read_parameters(Space space, uint32_t& size) {
    std::vector<FrameVariable> parameters;
    if (!tokens_.accept("(")) return parameters;
    while (!tokens_.accept(")")) {
      tokens_.expect(".param");
      parameters.push_back(declare_variable(space, size));
      tokens_.accept(",");
    }
    return parameters;
  }

  FrameVariable declare_variable(Space space, uint32_t& size) {
    const Declaration declaration(tokens_);
    const uint32_t offset = round_up(size, declaration.alignment);
    size = offset + declaration.bytes;
    scopes_.back()[std::string(declaration.name)] = {space == Space::local ? kFrameBase : Operand(),
                                                     offset, space, declaration.bytes};
    return {offset, declaration.bytes};
  }

  void declare_registers() {
    while (tokens_.peek().starts_with('.')) tokens_.next();  // the type
    do {
      const std::string name(tokens_.next());
      if (tokens_.accept("<")) {
        for (Word i = tokens_.number(); i-- > 0;) {
          scopes_.back()[name + std::to_string(i)] = {builder_.new_register()};
        }
        tokens_.expect(">");
      } else {
        scopes_.back()[name] = {builder_.new_register()};
      }
    } while (tokens_.accept(","));
  }

  void read_block() {
    while (!tokens_.accept("}")) {
      if (tokens_.accept("{")) {
        // The arguments of one call can make room for those of the next.
        const uint32_t outer_bytes = frame_in_use_;
        scopes_.emplace_back();
        read_block();
        scopes_.pop_back();
        frame_in_use_ = outer_bytes;
      } else if (tokens_.peek() == ".loc") {
        tokens_.skip_line();
      } else {
        read_statement();
      }
    }
  }

  void read_statement() {
    if (tokens_.accept(".reg")) {
      declare_registers();
    } else if (tokens_.accept(".local") || tokens_.accept(".param")) {
      declare_variable(Space::local, frame_in_use_);
      function_.frame_bytes = std::max(function_.frame_bytes, frame_in_use_);
    } else if (tokens_.accept(".shared")) {
      const Declaration declaration(tokens_);
      scopes_.back()[std::string(declaration.name)] = module_.add_shared(declaration);
    } else if (tokens_.accept(".pragma")) {
      tokens_.next();
    } else {
      read_guard();
      const Name word = tokens_.next();
      if (tokens_.accept(":")) return declare_label(word);
      Opcode opcode(word);
      read_instruction(opcode);
      opcode.require_all_taken();
      if (tokens_.peek() != ";") opcode.refuse();
    }
    tokens_.expect(";");
  }

  void declare_label(Name name) {
    if (tokens_.accept(".branchtargets")) {
      do {
        tables_[name].push_back(tokens_.next());
      } while (tokens_.accept(","));
      tokens_.expect(";");
    } else if (!labels_.emplace(name, function_.code.size()).second) {
      throw Unknown("a second label " + std::string(name));
    }
  }

  // Operands. Each reader also takes the comma after its operand.

  Symbol symbol(Name name) {
    const std::string key(name);
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(key); found != scope->end()) return found->second;
    }
    if (const Symbol* const variable = module_.variable(name)) return *variable;
    if (const std::optional<Operand> special = special_named(name)) return {*special};
    if (name == "_") return {builder_.new_register()};
    if (name == "WARP_SZ") return {builder_.constant(kLanes)};
    throw Unknown("unknown name " + key);
  }

  Symbol read_sum() {
    Symbol sum = is_number(tokens_.peek()) ? Symbol{builder_.constant(tokens_.number())}
                                           : symbol(tokens_.next());
    if (tokens_.accept("+")) sum.offset += tokens_.number();
    return sum;
  }

  Operand read_operand() {
    if (tokens_.accept("!")) return builder_.compute(combination("not", kWord), {read_operand()});
    const Symbol sum = read_sum();
    tokens_.accept(",");
    if (sum.offset == 0) return sum.base;
    const Operand offset = builder_.constant(sum.offset);
    if (!sum.base.is_register()) return offset;
    return builder_.compute(combination("add", kWord), {sum.base, offset});
  }

  // One operand, or several in braces.
  std::vector<Operand> read_vector() {
    if (!tokens_.accept("{")) return {read_operand()};
    std::vector<Operand> elements;
    while (!tokens_.accept("}")) elements.push_back(read_operand());
    tokens_.accept(",");
    return elements;
  }

  Inputs read_inputs() {
    Inputs in;
    for (size_t i = 0; i < in.size() && tokens_.peek() != ";"; ++i) in[i] = read_operand();
    return in;
  }

  Symbol read_address() {
    tokens_.expect("[");
    const Symbol address = read_sum();
    tokens_.expect("]");
    tokens_.accept(",");
    return address;
  }

  void read_guard() {
    if (!tokens_.accept("@")) return builder_.start_statement(nullptr, false);
    const bool is_negated = tokens_.accept("!");
    const Operand guard = symbol(tokens_.next()).base;
    builder_.start_statement(&guard, is_negated);
  }

  static Space take_space(Opcode& opcode) {
    if (!opcode.take_any({"global", "const"}).empty()) return Space::global;
    if (!opcode.take_any({"shared", "shared::cta"}).empty()) return Space::shared;
    if (!opcode.take_any({"param", "param::entry", "param::func"}).empty()) return Space::param;
    return opcode.take("local") ? Space::local : Space::generic;
  }

  // Instructions.

  void read_instruction(Opcode& opcode) {
    if (opcode.is_any({"ld", "ldu", "st"})) return read_load_or_store(opcode);
    if (opcode.is_any({"atom", "red"})) return read_atomic(opcode);
    if (opcode.is_any({"membar", "fence"})) return opcode.drop_hints();
    if (opcode.is_any({"bra", "brx", "ret"})) return read_branch(opcode);
    if (opcode.is_any({"bar", "barrier"})) return read_barrier(opcode);
    if (opcode.is_any({"vote", "redux"})) return read_warp_reduction(opcode);
    if (opcode.name == "shfl") return read_shuffle(opcode);
    if (opcode.name == "call") return read_call(opcode);
    if (opcode.name == "cvta") return read_address_conversion(opcode);
    if (opcode.name == "mov") return read_move(opcode);
    if (opcode.name == "trap") {
      builder_.add(Action::trap);
    } else if (opcode.name == "activemask") {
      builder_.add(Action::active_mask).out[0] = read_operand();
    } else {
      opcode.type();  // refuses an instruction without one, before its operands can confuse us
      const Operand result = read_operand();
      if (tokens_.peek() == "|" || tokens_.peek() == "[" || tokens_.peek() == "{") opcode.refuse();
      add_arithmetic(builder_, opcode, result, read_inputs());
    }
  }

  void read_move(Opcode& opcode) {
    const std::vector<Operand> to = read_vector();
    const std::vector<Operand> from = read_vector();
    const size_t parts = std::max(to.size(), from.size());
    if (parts == 1) return add_arithmetic(builder_, opcode, to[0], {from[0]});
    const int bits = opcode.type().bits / static_cast<int>(parts);
    Operand whole = from[0];
    for (size_t i = 0; i < parts; ++i) {
      const Operand position = builder_.constant(i * bits);
      if (to.size() > 1) {
        builder_.assign(to[i], extraction(bits), {whole, position});
      } else if (i > 0) {
        whole = builder_.compute(concatenation(), {whole, from[i], position});
      }
    }
    if (to.size() == 1) builder_.last().out[0] = to[0];
    if (bits < 32) builder_.last().cost = {kInteger, 1};  // words are registers of their own
  }

  void read_address_conversion(Opcode& opcode) {
    const Lanewise move = combination(opcode.take("to") ? "sub" : "add", kWord);
    const Space space = take_space(opcode);
    const Operand result = read_operand();
    builder_.assign(result, move, {read_operand(), builder_.constant(window_of(space))});
  }

  Instruction& add_access(Action action, Opcode& opcode, const Symbol& address) {
    opcode.drop_hints();
    Instruction& access = builder_.add(action, {address.base});
    access.offset = static_cast<int64_t>(address.offset);
    access.bytes = opcode.type().bits / 8;
    access.values = 1;
    access.is_signed = opcode.type().is_signed();
    access.space = take_space(opcode);
    // Machine code passes a function's arguments in registers. It loads a kernel's.
    const bool is_argument = access.space == Space::param && address.space == Space::local;
    if (is_argument) access.space = Space::local;
    access.cost = is_argument ? Cost() : Cost{kMemory, 1};
    return access;
  }

  void read_load_or_store(Opcode& opcode) {
    const bool is_store = opcode.name == "st";
    std::vector<Operand> values;
    if (!is_store) values = read_vector();
    const Symbol address = read_address();
    if (is_store) values = read_vector();
    if (values.size() != (opcode.take("v4") ? 4U : opcode.take("v2") ? 2U : 1U)) opcode.refuse();
    Instruction& access = add_access(is_store ? Action::store : Action::load, opcode, address);
    access.values = values.size();
    std::copy(values.begin(), values.end(), is_store ? &access.in[1] : access.out.data());
  }

  void read_atomic(Opcode& opcode) {
    const Operand result = opcode.name == "atom" ? read_operand() : builder_.new_register();
    const Symbol address = read_address();
    const Inputs in = read_inputs();
    Instruction& atomic = add_access(Action::atomic, opcode, address);
    atomic.compute = combination(
        opcode.take_any({"add", "exch", "cas", "inc", "min", "max", "and", "or", "xor"}),
        opcode.type());
    if (atomic.compute == nullptr) opcode.refuse();
    atomic.in[1] = in[0];
    atomic.in[2] = in[1];
    atomic.out[0] = result;
  }

  void read_branch(Opcode& opcode) {
    opcode.take("uni");
    Operand index;
    if (opcode.take("idx")) {
      index = read_operand();
      targets_.push_back(tables_[tokens_.next()]);
    } else {
      targets_.push_back({opcode.name == "ret" ? kEnd : tokens_.next()});
    }
    Instruction& branch = builder_.add(Action::branch, {index});
    branch.entry = targets_.size() - 1;
    // The assembler turns most jumps without a guard into falling through.
    if (branch.is_guarded || opcode.name == "brx") branch.cost = {kControl, 1};
  }

  std::vector<FrameVariable> read_arguments() {
    std::vector<FrameVariable> arguments;
    if (!tokens_.accept("(")) return arguments;
    while (!tokens_.accept(")")) {
      const Symbol argument = symbol(tokens_.next());
      if (argument.space != Space::local) throw Unknown("an argument that is not a .param");
      arguments.push_back({static_cast<uint32_t>(argument.offset), argument.bytes});
      tokens_.accept(",");
    }
    tokens_.accept(",");
    return arguments;
  }

  void read_call(Opcode& opcode) {
    opcode.take("uni");
    Call call;
    call.results = read_arguments();
    call.callee = &module_.function(tokens_.next());
    tokens_.accept(",");
    call.arguments = read_arguments();
    Instruction& instruction = call.callee->has_collectives ? add_collective(Action::call, {})
                                                            : builder_.add(Action::call);
    instruction.entry = function_.calls.size();
    instruction.cost = {kControl, 2};
    function_.calls.push_back(std::move(call));
  }

  Instruction& add_collective(Action action, std::initializer_list<Operand> in) {
    function_.has_collectives = true;
    Instruction& instruction = builder_.add(action, in);
    instruction.is_collective = true;
    instruction.cost = {kControl, 1};
    return instruction;
  }

  void read_shuffle(Opcode& opcode) {
    const Name mode = opcode.take_any({"up", "down", "bfly", "idx"});
    if (!opcode.take("sync")) opcode.refuse();
    const Operand result = read_operand();
    const Operand is_in_range = tokens_.accept("|") ? read_operand() : builder_.new_register();
    const Inputs in = read_inputs();
    Instruction& shuffle = add_collective(Action::shuffle, {in[3], in[0], in[1], in[2]});
    shuffle.out = {result, is_in_range};
    shuffle.shuffle = mode == "up"     ? Shuffle::up
                      : mode == "down" ? Shuffle::down
                      : mode == "bfly" ? Shuffle::butterfly
                                       : Shuffle::index;
  }

  void add_warp_reduction(Operand result, Lanewise combine, Operand members, Operand value) {
    Instruction& reduction = add_collective(Action::reduce_warp, {members, value});
    reduction.compute = combine;
    reduction.out[0] = result;
  }

  void read_warp_reduction(Opcode& opcode) {
    Name mode = opcode.take_any({"ballot", "any", "all", "add", "min", "max", "and", "or", "xor"});
    if (!opcode.take("sync") || mode.empty()) opcode.refuse();
    const Operand result = read_operand();
    Inputs in = read_inputs();
    if (mode == "ballot") {
      const Operand bit =
          builder_.compute(combination("and", kWord), {in[0], builder_.constant(1)});
      in[0] = builder_.compute(combination("shl", kWord), {bit, {Bank::specials, kLaneIndex}});
    }
    if (opcode.name == "vote") mode = mode == "all" ? "and" : "or";
    add_warp_reduction(result, combination(mode, opcode.type()), in[1], in[0]);
  }

  void read_barrier(Opcode& opcode) {
    opcode.take("cta");
    opcode.take("aligned");
    if (opcode.take_any({"sync", "red"}).empty()) opcode.refuse();
    if (opcode.take("warp")) {
      const Operand members = read_operand();
      return add_warp_reduction(builder_.new_register(), combination("or", kWord), members, {});
    }
    const Name mode = opcode.take_any({"popc", "or", "and"});
    const Operand result = mode.empty() ? Operand() : read_operand();
    read_operand();  // which barrier. All threads must meet at one instruction anyway
    Operand vote = mode.empty() ? Operand() : read_operand();
    if (mode == "and") vote = builder_.compute(combination("not", kWord), {vote});
    const Operand count = mode == "popc" ? result : builder_.new_register();
    add_collective(Action::barrier, {builder_.constant(~Mask{0}), vote}).out[0] = count;
    if (mode == "or" || mode == "and") {
      Opcode test(mode == "or" ? "setp.ne.u32" : "setp.eq.u32");
      add_arithmetic(builder_, test, result, {count});
    }
  }

  Tokens tokens_;
  Module& module_;
  Function& function_;
  Builder builder_;
  std::vector<std::unordered_map<std::string, Symbol>> scopes_;
  uint32_t frame_in_use_ = 0;
  std::unordered_map<Name, uint32_t> labels_;
  std::unordered_map<Name, std::vector<Name>> tables_;  // of labels, for brx.idx
  std::vector<std::vector<Name>> targets_;
};

}  // namespace

void decode(Tokens tokens, Module& module, Function& function) {
  Decoder(tokens, module, function).decode();
  find_joins(function);
  pack_registers(function);
}

}  // namespace logaddexp::ptx
