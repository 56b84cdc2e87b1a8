// A layer's biases follow its weights, the product's right operand, in one buffer.

fn biases(j: u32) -> vec4f {
    return right_blocks[right_offset + product_depth * product_width + j / 4u][j % 4u];
}
