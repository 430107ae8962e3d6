# reprokit bundle. It is whole only if it ends with the line below the last field.
format: 1
failure:
  kind: exception
  type: DiagnosticError
  message: 'Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`'
  stage: parse
  exit_status: 1
  traceback: |
    Traceback (most recent call last):
      File "tvm/script/parser/core/parser.py", line 415, in _wrapper
        return func(self, node)
               ^^^^^^^^^^^^^^^^
      File "tvm/tirx/script/parser/parser.py", line 657, in visit_assign
        T.buffer_store(self.eval_expr(lhs.value), rhs, indices)
      File "tvm/tirx/script/builder/ir.py", line 2402, in buffer_store
        return _ffi_api.BufferStore(  # type: ignore[attr-defined] # pylint: disable=no-member
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      File "python/tvm_ffi/cython/function.pxi", line 1038, in tvm_ffi.core.Function.__call__
    TypeError: Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`

    During handling of the above exception, another exception occurred:

    Traceback (most recent call last):
      File "slice_copy.py", line 7, in <module>
        @T.prim_func
         ^^^^^^^^^^^
      File "tvm/tirx/script/parser/entry.py", line 79, in prim_func
        return decorator_wrapper(func)
               ^^^^^^^^^^^^^^^^^^^^^^^
      File "tvm/tirx/script/parser/entry.py", line 73, in decorator_wrapper
        f = parse(func, extra_vars, check_well_formed=check_well_formed)
            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      File "tvm/script/parser/core/entry.py", line 128, in parse
        parser.parse(extra_vars=extra_vars)
      File "tvm/script/parser/core/parser.py", line 491, in parse
        self.visit(node)
      File "tvm/script/parser/core/parser.py", line 774, in visit
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 721, in report_error
        raise err
      File "tvm/script/parser/core/parser.py", line 772, in visit
        func(node)
      File "tvm/script/parser/core/doc.py", line 250, in generic_visit
        self.visit(value)
      File "tvm/script/parser/core/parser.py", line 759, in visit
        self.visit(item)
      File "tvm/script/parser/core/parser.py", line 774, in visit
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 721, in report_error
        raise err
      File "tvm/script/parser/core/parser.py", line 772, in visit
        func(node)
      File "tvm/script/parser/core/parser.py", line 825, in visit_FunctionDef
        _dispatch_wrapper(func)(self, node)
      File "tvm/script/parser/core/parser.py", line 417, in _wrapper
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 721, in report_error
        raise err
      File "tvm/script/parser/core/parser.py", line 415, in _wrapper
        return func(self, node)
               ^^^^^^^^^^^^^^^^
      File "tvm/tirx/script/parser/parser.py", line 950, in visit_function_def
        self.visit_body(node.body)
      File "tvm/script/parser/core/parser.py", line 790, in visit_body
        self.visit(stmt)
      File "tvm/script/parser/core/parser.py", line 774, in visit
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 721, in report_error
        raise err
      File "tvm/script/parser/core/parser.py", line 772, in visit
        func(node)
      File "tvm/script/parser/core/parser.py", line 891, in visit_For
        return _dispatch(self, "For")(self, node)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      File "tvm/script/parser/core/parser.py", line 417, in _wrapper
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 721, in report_error
        raise err
      File "tvm/script/parser/core/parser.py", line 415, in _wrapper
        return func(self, node)
               ^^^^^^^^^^^^^^^^
      File "tvm/tirx/script/parser/parser.py", line 559, in visit_for
        self.visit_body(node.body)
      File "tvm/script/parser/core/parser.py", line 790, in visit_body
        self.visit(stmt)
      File "tvm/script/parser/core/parser.py", line 774, in visit
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 721, in report_error
        raise err
      File "tvm/script/parser/core/parser.py", line 772, in visit
        func(node)
      File "tvm/script/parser/core/parser.py", line 936, in visit_Assign
        return _dispatch(self, "Assign")(self, node)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      File "tvm/script/parser/core/parser.py", line 417, in _wrapper
        self.report_error(node, err)
      File "tvm/script/parser/core/parser.py", line 742, in report_error
        raise diag_err
      File "tvm/script/parser/core/parser.py", line 415, in _wrapper
        return func(self, node)
               ^^^^^^^^^^^^^^^^
      File "tvm/tirx/script/parser/parser.py", line 657, in visit_assign
        T.buffer_store(self.eval_expr(lhs.value), rhs, indices)
      File "tvm/tirx/script/builder/ir.py", line 2402, in buffer_store
        return _ffi_api.BufferStore(  # type: ignore[attr-defined] # pylint: disable=no-member
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      File "python/tvm_ffi/cython/function.pxi", line 1038, in tvm_ffi.core.Function.__call__
    tvm.error.DiagnosticError: error: Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`
     --> slice_copy.py:10:9
        |  
     10 |          dst[i, j * 4 : j * 4 + 4] = src[i, j * 4 : j * 4 + 4]
        |          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  output: |
    note: run with `TVM_BACKTRACE=1` environment variable to display a backtrace.
  frames:
  - file: slice_copy.py
    function: <module>
    line: 7
    code: '@T.prim_func'
    origin: script
  - file: tvm/tirx/script/parser/entry.py
    function: prim_func
    line: 79
    code: return decorator_wrapper(func)
    origin: tvm
  - file: tvm/tirx/script/parser/entry.py
    function: decorator_wrapper
    line: 73
    code: f = parse(func, extra_vars, check_well_formed=check_well_formed)
    origin: tvm
  - file: tvm/script/parser/core/entry.py
    function: parse
    line: 128
    code: parser.parse(extra_vars=extra_vars)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: parse
    line: 491
    code: self.visit(node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 774
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 721
    code: raise err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 772
    code: func(node)
    origin: tvm
  - file: tvm/script/parser/core/doc.py
    function: generic_visit
    line: 250
    code: self.visit(value)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 759
    code: self.visit(item)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 774
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 721
    code: raise err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 772
    code: func(node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit_FunctionDef
    line: 825
    code: _dispatch_wrapper(func)(self, node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: _wrapper
    line: 417
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 721
    code: raise err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: _wrapper
    line: 415
    code: return func(self, node)
    origin: tvm
  - file: tvm/tirx/script/parser/parser.py
    function: visit_function_def
    line: 950
    code: self.visit_body(node.body)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit_body
    line: 790
    code: self.visit(stmt)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 774
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 721
    code: raise err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 772
    code: func(node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit_For
    line: 891
    code: return _dispatch(self, "For")(self, node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: _wrapper
    line: 417
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 721
    code: raise err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: _wrapper
    line: 415
    code: return func(self, node)
    origin: tvm
  - file: tvm/tirx/script/parser/parser.py
    function: visit_for
    line: 559
    code: self.visit_body(node.body)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit_body
    line: 790
    code: self.visit(stmt)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 774
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 721
    code: raise err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit
    line: 772
    code: func(node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: visit_Assign
    line: 936
    code: return _dispatch(self, "Assign")(self, node)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: _wrapper
    line: 417
    code: self.report_error(node, err)
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: report_error
    line: 742
    code: raise diag_err
    origin: tvm
  - file: tvm/script/parser/core/parser.py
    function: _wrapper
    line: 415
    code: return func(self, node)
    origin: tvm
  - file: tvm/tirx/script/parser/parser.py
    function: visit_assign
    line: 657
    code: T.buffer_store(self.eval_expr(lhs.value), rhs, indices)
    origin: tvm
  - file: tvm/tirx/script/builder/ir.py
    function: buffer_store
    line: 2402
    code: 'return _ffi_api.BufferStore(  # type: ignore[attr-defined] # pylint: disable=no-member'
    origin: tvm
  - file: python/tvm_ffi/cython/function.pxi
    function: tvm_ffi.core.Function.__call__
    line: 1038
    origin: native
reproducer:
  command:
  - python
  - slice_copy.py
  time_limit: 120.0
  files:
    slice_copy.py: |
      """Copy a matrix four floats at a time, written in TVMScript with slices."""
      from tvm.script import tirx as T

      ROWS, COLS = 1, 4


      @T.prim_func
      def copy(src: T.Buffer((ROWS, COLS), "float32"), dst: T.Buffer((ROWS, COLS), "float32")):
          for i, j in T.grid(ROWS, COLS // 4):
              dst[i, j * 4 : j * 4 + 4] = src[i, j * 4 : j * 4 + 4]
environment:
  tvm:
    version: 0.27.0.post1
    path: ~/demo/env/lib/python3.11/site-packages/tvm
    commit: 7b5acb32b
    repository: https://github.com/apache/tvm
    requires:
    - apache-tvm-ffi>=0.1.14.post0
    - ml_dtypes
    - numpy
    - typing_extensions
  packages:
    apache-tvm: 0.27.0.post1
    apache-tvm-ffi: 0.1.14.post1
    ml-dtypes: 0.7.0
    numpy: 2.4.6
    typing-extensions: 4.16.0
  build_flags:
    USE_LLVM:
      value: 'ON'
      source: target.build.llvm is registered
    USE_CUDA:
      value: 'ON'
      source: libtvm_runtime_cuda.so is shipped, but did not load here
    USE_VULKAN:
      value: 'OFF'
      source: device_api.vulkan is not registered
    USE_OPENCL:
      value: 'OFF'
      source: device_api.opencl is not registered
    USE_METAL:
      value: 'OFF'
      source: device_api.metal is not registered
    USE_ROCM:
      value: 'OFF'
      source: device_api.rocm is not registered
    USE_HEXAGON:
      value: 'OFF'
      source: device_api.hexagon is not registered
  llvm: '22'
  toolkit: '13.0'
  vulkan:
    sdk: 1.3.239
    devices:
    - llvmpipe (LLVM 15.0.6, 256 bits)
  python: 3.11.7
  interpreter: ~/demo/env/bin/python
  os: Debian GNU/Linux 12 (bookworm) (Linux 7.3.0-fc-v793 x86_64)
  cpu: AMD EPYC, 2 cores
replays:
- tvm: 0.25.0.post1
  verdict: passed
  version: 0.25.0.post1
  backend: venv
  packages:
    apache-tvm: 0.25.0.post1
    apache-tvm-ffi: 0.1.12
    ml-dtypes: 0.7.0
    numpy: 2.4.6
    typing-extensions: 4.16.0
  notes:
  - apache-tvm-ffi 0.1.12 instead of 0.1.14.post1
- tvm: 0.26.0
  verdict: passed
  version: 0.26.0
  backend: venv
  packages:
    apache-tvm: 0.26.0
    apache-tvm-ffi: 0.1.13.post3
    ml-dtypes: 0.7.0
    numpy: 2.4.6
    typing-extensions: 4.16.0
  notes:
  - apache-tvm-ffi 0.1.13.post3 instead of 0.1.14.post1
- tvm: 0.27.0.post1
  verdict: reproduced
  detail: 'DiagnosticError: Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`'
  version: 0.27.0.post1
  backend: venv
  packages:
    apache-tvm: 0.27.0.post1
    apache-tvm-ffi: 0.1.14.post1
    ml-dtypes: 0.7.0
    numpy: 2.4.6
    typing-extensions: 4.16.0
bisections:
- range: 0.26.0..0.27.0.post1
  direction: regression
  releases:
    before: 0.26.0
    after: 0.27.0rc0
  probes:
  - subject: 0.27.0.post1 with apache-tvm-ffi 0.1.14.post1
    verdict: reproduced
    detail: 'DiagnosticError: Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`'
  - subject: 0.26.0 with apache-tvm-ffi 0.1.13.post3
    verdict: passed
  - subject: 0.27.0rc1 with apache-tvm-ffi 0.1.14.post0
    verdict: reproduced
    detail: 'DiagnosticError: Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`'
  - subject: 0.27.0rc0 with apache-tvm-ffi 0.1.14.post0
    verdict: reproduced
    detail: 'DiagnosticError: Mismatched type on argument #1 when calling: `script.ir_builder.tirx.BufferStore(0: ir.Var, 1: ir.Expr, 2: Array<ir.Expr>) -> void`. Expected `ir.Expr` but got `ir.TensorRegion`'
shrink:
  parameters:
  - name: ROWS
    original: 512
    smallest: 1
  - name: COLS
    original: 2048
    smallest: 4
  trials: 19
  finished: true
  rule: fails at all 8 shapes tried, up to ROWS = 512, COLS = 2048
  passes_on: 0.26.0
  confirmed: true
  original:
    command:
    - python
    - slice_copy.py
    time_limit: 120.0
    files:
      slice_copy.py: |
        """Copy a matrix four floats at a time, written in TVMScript with slices."""
        import numpy as np
        import tvm
        from tvm.script import tirx as T

        ROWS, COLS = 512, 2048


        @T.prim_func
        def copy(src: T.Buffer((ROWS, COLS), "float32"), dst: T.Buffer((ROWS, COLS), "float32")):
            for i, j in T.grid(ROWS, COLS // 4):
                dst[i, j * 4 : j * 4 + 4] = src[i, j * 4 : j * 4 + 4]


        data = np.random.default_rng(0).random((ROWS, COLS), dtype="float32")
        out = tvm.runtime.tensor(np.zeros_like(data))
        tvm.compile(copy, target="llvm")(tvm.runtime.tensor(data), out)
        np.testing.assert_array_equal(out.numpy(), data)
        print("ok")
seconds: 4.47
created: '2026-12-25T20:48:44.722+00:00'
# end of bundle
