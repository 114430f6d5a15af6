//! Offsets that are too large for ordinary tests.

use morok_core::gpu::Parameter;
use morok_core::interp::gpu::Simulator;
use morok_core::{Gpu, Target, syntax};

/// The simulator's memory costs nothing until it is touched, so a kernel can reach a few elements of 3 GiB.
#[test]
fn a_simulated_offset_may_exceed_32_bits() {
    let source = "fn corner(x: &Tensor<u8, 3, 1_073_741_824>) -> Tensor<u8, 3, 8> { x.narrow(1, 0, 8) + 1 }";
    let function = syntax::check_source(source).unwrap().remove(0);
    let program = morok_core::compile(&function, &[Target::cuda(Gpu::SM80)], None).unwrap().remove(0);
    let mut simulator = Simulator::new(Gpu::SM80.shared_bytes);
    let [Some(x), Some(out)] = [3 << 30, 24].map(|bytes| simulator.allocate(bytes)) else {
        eprintln!("skipped: there is no room for 6 GiB of addresses");
        return;
    };
    for row in 0..3 {
        simulator.write(x + (row << 30), &[0, 0, 0, 0, 0, if row == 2 { 7 } else { 0 }, 0, 0]).unwrap();
    }
    for (launch, kernel) in program.sequence(&[]).launches.iter().zip(program.kernels()) {
        let address = |&parameter| if parameter == Parameter::Buffer(0) { x } else { out };
        let arguments: Vec<_> = launch.parameters.iter().map(address).collect();
        simulator.launch(&program.ir, kernel, launch.shape, &arguments).unwrap();
    }
    assert_eq!(
        simulator.read(out, 24).unwrap(),
        std::array::from_fn::<u8, 24, _>(|at| if at == 21 { 8 } else { 1 })
    );
}
