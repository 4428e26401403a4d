from .codes import CodeTable as CodeTable
from .codes import read_code as read_code
from .column_errors import read_column_errors as read_column_errors
from .datasets import Dataset as Dataset
from .datasets import load_default_dataset as load_default_dataset
from .datasets import read_dataset as read_dataset
from .matrices import read_error_matrix as read_error_matrix
from .predictions import read_outputs as read_outputs
