"""Attention, and the operators round it."""

from ..elements import from_onnx, literal, lowest, widened
from ..graph import Node, operator
from ..kernel import Kernel, Value, put
from .reductions import softmax


def split_heads(k: Kernel, x: Value, heads: int) -> Value:
    """From (batch, time, heads * width) to (batch, heads, time, width)."""
    return k.permute(k.reshape(x, [*x.shape[:2], heads, x.shape[2] // heads]), [0, 2, 1, 3])


def join_heads(k: Kernel, x: Value) -> Value:
    batch, heads, time, width = x.shape
    return k.reshape(k.permute(x, [0, 2, 1, 3]), [batch, time, heads * width])


def share_heads(k: Kernel, x: Value, heads: int) -> Value:
    """Repeats each head until there are this many."""
    if x.shape[1] == heads:
        return x
    return k.tensor(
        put(x.shape, 1, heads), x.elem, lambda i: x.at(put(i, 1, f"{i[1]} / {heads // x.shape[1]}"))
    )


def scale_of(n: Node, query: Value) -> str:
    return literal(n["scale"], "f32") if n.get("scale") else f"{query.shape[-1]}f32.rsqrt()"


def scores_of(k: Kernel, n: Node, query: Value, key: Value) -> Value:
    root = k.each(f"{scale_of(n, query)}.sqrt() as {query.elem}", query.elem)
    query, key = (k.rounded(k.each(f"{x} * {root}")) for x in (query, share_heads(k, key, query.shape[1])))
    return k.rounded(k.matmul(query, k.transpose(key)))


def bias_of(k: Kernel, n: Node, scores: Value, mask: Value | None, past: int, lengths: Value | None) -> Value:
    """What is added to the scores: the mask, and minus infinity for a key that is out of sight."""
    hidden, (queries, keys) = lowest(scores.elem), scores.shape[2:]
    if mask:
        mask = k.each(f"select({mask}, 0.0, {hidden})", scores.elem) if mask.elem == "bool" else mask
        pads = put([(0, 0)] * mask.rank, mask.rank - 1, (0, keys - mask.shape[-1]))
        mask = k.broadcast(k.pad(k.cast(mask, scores.elem), pads, hidden), scores.shape)

    def element(i: list[str]) -> str:
        ahead = f"{i[3]} - {i[2]} - ({f'{lengths.at(i[:1])} - {queries}' if lengths else past})"
        left, right = n.get("left_window_size", -1), n.get("right_window_size", -1)
        tests = [f"{i[3]} < {lengths.at(i[:1])}"] if lengths else []
        tests += [f"{ahead} <= 0"] * n["is_causal"]
        tests += [f"{ahead} >= {-left}"] * (left >= 0) + [f"{ahead} <= {right}"] * (right >= 0)
        seen = mask.at(i) if mask else "0.0"
        return f"if {' && '.join(tests)} {{ {seen} }} else {{ {hidden} }}" if tests else seen

    return k.tensor(scores.shape, scores.elem, element)


@operator("Attention")
def attention(
    k: Kernel,
    n: Node,
    query: Value,
    key: Value,
    value: Value,
    mask: Value | None = None,
    past_key: Value | None = None,
    past_value: Value | None = None,
    lengths: Value | None = None,
) -> list[Value]:
    is_packed = query.rank == 3
    if is_packed:
        query = split_heads(k, query, n["q_num_heads"])
        key, value = (split_heads(k, x, n["kv_num_heads"]) for x in (key, value))
    if past_key and past_value:
        key, value = k.concat(2, [past_key, key]), k.concat(2, [past_value, value])
    scores, cap = scores_of(k, n, query, key), literal(n["softcap"], query.elem)
    capped = k.each(f"({scores} / {cap}).tanh() * {cap}") if n["softcap"] else scores
    bias = bias_of(k, n, scores, mask, past_key.shape[2] if past_key else 0, lengths)
    biased = k.rounded(k.each(f"{capped} + {bias}"))
    logits = k.cast(biased, from_onnx(n["softmax_precision"]) if n.get("softmax_precision") else biased.elem)
    sees_nothing = k.each(f"{k.reduce('max', bias, [-1])} == {lowest(bias.elem)}", "bool")
    shares = k.each(f"select({sees_nothing}, 0.0, {softmax(k, logits, -1)}) as {query.elem}", query.elem)
    y = k.matmul(shares, k.cast(share_heads(k, value, query.shape[1]), query.elem))
    return [
        join_heads(k, y) if is_packed else y,
        key,
        value,
        [scores, capped, biased, shares][n["qk_matmul_output_mode"]],
    ]


@operator("FlexAttention")
def flex_attention(k: Kernel, n: Node, query: Value, key: Value, value: Value) -> Value:
    scores = k.cast(scores_of(k, n, query, key), widened(query.elem))
    scores = n.inline("score_mod", scores)[0] if n.get("score_mod") else scores
    shares = k.each(f"{scores}.softmax(-1)")
    shares = n.inline("prob_mod", shares)[0] if n.get("prob_mod") else shares
    return k.cast(k.matmul(shares, k.cast(share_heads(k, value, query.shape[1]), shares.elem)), query.elem)


@operator("LinearAttention")
def linear_attention(
    k: Kernel,
    n: Node,
    query: Value,
    key: Value,
    value: Value,
    past: Value | None = None,
    decay: Value | None = None,
    beta: Value | None = None,
) -> list[Value]:
    heads, (batch, steps, _) = n.get("v_num_heads") or n["kv_num_heads"], query.shape
    elem, state_elem, readers = query.elem, (past or query).elem, max(heads, n["q_num_heads"])

    def prepared(x: Value, packed: int, wanted: int) -> Value:
        return share_heads(k, split_heads(k, k.cast(x, "f32"), packed), wanted)

    query, key = prepared(query, n["q_num_heads"], readers), prepared(key, n["kv_num_heads"], heads)
    value = prepared(value, heads, heads)
    decay, beta = decay and prepared(decay, heads, heads), beta and prepared(beta, beta.shape[2], heads)
    state = k.cast(past, "f32") if past else k.full([batch, heads, key.shape[3], value.shape[3]], "f32", 0)
    outputs, states = [], []
    for time in range(steps):
        row, update = k.narrow(key, 2, time, 1), k.narrow(value, 2, time, 1)
        if decay:
            state = k.each(f"{state} * {k.transpose(k.narrow(decay, 2, time, 1))}.exp()")
        if beta:
            update = k.each(f"{k.narrow(beta, 2, time, 1)} * ({update} - {k.matmul(row, state)})")
        state = k.each(f"{state} + {k.transpose(row)} * {update}")
        outputs.append(k.matmul(k.narrow(query, 2, time, 1), share_heads(k, state, readers)))
        states.append(state)
    y = k.concat(2, outputs) if steps else k.full([batch, readers, 0, value.shape[3]], "f32", 0)
    history = k.stack(1, states) if steps else k.full([batch, 0, *state.shape[1:]], "f32", 0)
    y = join_heads(k, k.each(f"{y} * {scale_of(n, query)}"))
    return [k.cast(y, elem), k.cast(state, state_elem), k.cast(history, state_elem)]


@operator("RotaryEmbedding")
def rotary(k: Kernel, n: Node, x: Value, cos: Value, sin: Value, positions: Value | None = None) -> Value:
    heads = split_heads(k, x, n["num_heads"]) if x.rank == 3 else x
    half = (n["rotary_embedding_dim"] or heads.shape[3]) // 2

    def element(i: list[str]) -> str:
        at = i[3]
        if n["interleaved"]:
            pair, is_first, other = f"{at} / 2", f"{at} % 2 == 0", f"{at} ^ 1"
        else:
            pair, is_first, other = f"{at} % {half}", f"{at} < {half}", f"({at} + {half}) % {2 * half}"
        angle = [positions.at([i[0], i[2]]), pair] if positions else [i[0], i[2], pair]
        cross = f"{sin.at(angle)} * {heads.at(put(i, 3, other))}"
        turned = f"{cos.at(angle)} * {heads.at(i)} + if {is_first} {{ -{cross} }} else {{ {cross} }}"
        return f"if {at} < {2 * half} {{ {turned} }} else {{ {heads.at(i)} }}"

    y = k.tensor(heads.shape, x.elem, element)
    return join_heads(k, y) if x.rank == 3 else y
